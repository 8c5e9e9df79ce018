// Starting the worker, from the launcher.
#pragma once

#include "support/channel.h"

namespace cairn {

struct WorkerPaths {
  std::string worker;
  std::string clang; ///< The one whose libraries the worker loads.
};

/// A worker for one job. It is gone when this is.
class PrivateRunner {
public:
  static Expected<std::unique_ptr<PrivateRunner>> start(const WorkerPaths& paths);
  PrivateRunner(Channel channel, pid_t pid) : channel_(std::move(channel)), pid_(pid) {}
  PrivateRunner(const PrivateRunner&) = delete;
  PrivateRunner& operator=(const PrivateRunner&) = delete;
  ~PrivateRunner();

  const Channel& channel() const { return channel_; }

private:
  Channel channel_;
  pid_t pid_;
};

/// Connects to the store's server for this process's context, which is started if there is none.
Expected<Channel> reachServer(const WorkerPaths& paths, const std::string& storeFolder);

enum class ProcessState : uint8_t {
  Alive,
  Suspended, ///< By a signal or a debugger.
  Ended,
};
ProcessState stateOf(pid_t process);

/// Kills the process if it is a worker.
void killWorker(pid_t process);

} // namespace cairn
