// Where a daemon listens: an abstract Unix socket, which needs no file and goes when the daemon
// does. Its name is a digest of everything that must be equal for work to be done there as it would
// be in its client, so clients that differ in any of it never meet.
//
//   name := "cairn-" digest(daemon, user, store) "-" digest(context)
#pragma once

#include "support/channel.h"

namespace cairn {

/// The private programs that outlive a job. Each store has its own.
enum class Daemon : uint8_t {
  Server,  ///< Compiles, and keeps checkpoints.
  Courier, ///< Talks to remotes.
};

/// `programs` are those whose code it runs.
std::string addressOf(Daemon daemon, const std::string& storeFolder,
                      ArrayRef<std::string> programs);

/// Those on which this user's daemons for the store listen, whatever their context.
std::vector<std::string> listAddresses(Daemon daemon, const std::string& storeFolder);
std::vector<Channel> connectToAll(Daemon daemon, const std::string& storeFolder);

/// Fails at once if nobody listens, if its queue is full, or if it belongs to another user.
Expected<Channel> connectTo(StringRef address);

/// Fails if the address is taken.
Expected<Fd> listenOn(StringRef address);

/// The next client that waits. None, with the cause in errno, if it is another user's.
Channel admitClient(const Fd& listener);

/// The process at the other end, if it is this user's.
std::optional<pid_t> ownPeerOf(const Channel& channel);

} // namespace cairn
