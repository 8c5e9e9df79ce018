// The one interface behind which each kind of remote moves bytes.
#pragma once

#include "job/remote_fault.h"
#include "job/remote_spec.h"
#include "job/remotes.h"

namespace cairn {

/// A transport calls its watcher whenever bytes have moved, and at least this often.
constexpr std::chrono::milliseconds watchInterval{50};

/// These are given all that has arrived of the value, or the count of bytes sent. An error ends the
/// transfer.
using ReceiveWatcher = function_ref<Error(StringRef)>;
using SendWatcher = function_ref<Error(uint64_t)>;

/// One connection, for one thread at a time. It connects when it must, and fails with a
/// remoteError.
class Transport {
public:
  virtual ~Transport() = default;

  /// Nothing if the key is absent.
  virtual Expected<std::optional<std::string>> get(const RemoteKey& key, ReceiveWatcher watch) = 0;
  virtual Error put(const RemoteKey& key, StringRef bytes, SendWatcher watch) = 0;
};

std::unique_ptr<Transport> makeTransport(const RemoteSpec& remote);

// For the transports themselves.

std::unique_ptr<Transport> makeHttpTransport(const RemoteSpec& remote);
std::unique_ptr<Transport> makeRedisTransport(const RemoteSpec& remote);
std::unique_ptr<Transport> makeFolderTransport(const RemoteSpec& remote);

/// A relative path.
std::string pathOf(const RemoteKey& key, RemoteLayout layout);

/// Keeps a TCP socket from taking megabytes at once, which would then look like a stall.
void limitUnsentBytes(int socket);

} // namespace cairn
