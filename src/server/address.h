// Where a server listens: an abstract Unix socket, which needs no file and goes when the server
// does. Its name is a digest of everything that must be equal for a job to run there as it would
// in its client, so clients that differ in any of it never meet.
//
//   name := "cairn-" digest(user, store) "-" digest(context)
#pragma once

#include "support/channel.h"

namespace cairn {

/// `programs` are the worker and the compiler.
std::string serverAddress(const std::string& storeFolder, ArrayRef<std::string> programs);

/// Those on which this user's servers for the store listen, whatever their context.
std::vector<std::string> listServerAddresses(const std::string& storeFolder);

/// Fails at once if nobody listens, if its queue is full, or if it belongs to another user.
Expected<Channel> connectTo(StringRef address);

/// Fails if the address is taken.
Expected<Fd> listenOn(StringRef address);

/// The process at the other end, if it is this user's.
std::optional<pid_t> ownPeerOf(const Channel& channel);

} // namespace cairn
