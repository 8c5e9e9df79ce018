// Values to and from any remote, over connections that stay open between jobs.
#pragma once

#include "remote/protocol.h"
#include "remote/transport.h"

#include <map>
#include <mutex>

namespace cairn {

/// Any number of threads may call it at once; each gets a connection of its own.
class Connections {
public:
  /// Given the count of bytes that have moved, as often as a transport's watcher.
  using Watcher = SendWatcher;

  Expected<std::optional<std::string>> fetch(const Fetch& request, Watcher watch);
  Error upload(const Upload& request, Watcher watch);

private:
  Error withTransport(const RemoteSpec& remote, function_ref<Error(Transport&)> use);

  std::mutex mutex_;
  std::map<std::string, std::vector<std::unique_ptr<Transport>>> idle_; ///< By encoded RemoteSpec.
};

} // namespace cairn
