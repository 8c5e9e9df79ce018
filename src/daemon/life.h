// Starting and ending cairn's private programs. One runs either as a daemon that many jobs share,
// or for one job alone.
#pragma once

#include "support/channel.h"

namespace cairn {

/// Where a new process finds its connection, or its listening socket.
constexpr int daemonSocketFd = 3;

struct DaemonCommand {
  std::vector<std::string> arguments; ///< From the program's path on.
  std::vector<std::string> variables; ///< As in a ProcessSpec.
};

/// A process for one job. It is gone when this is.
class PrivateProcess {
public:
  static Expected<std::unique_ptr<PrivateProcess>> start(const DaemonCommand& command);
  PrivateProcess(Channel channel, pid_t pid) : channel_(std::move(channel)), pid_(pid) {}
  PrivateProcess(const PrivateProcess&) = delete;
  PrivateProcess& operator=(const PrivateProcess&) = delete;
  ~PrivateProcess();

  const Channel& channel() const { return channel_; }

private:
  Channel channel_;
  pid_t pid_;
};

/// Connects to the daemon at `address`, which is started if there is none.
Expected<Channel> reachDaemon(StringRef address, const DaemonCommand& command);

enum class ProcessState : uint8_t {
  Alive,
  Suspended, ///< By a signal or a debugger.
  Ended,
};
ProcessState stateOf(pid_t process);

/// Kills the process if it is one of cairn's private programs.
void killDaemon(pid_t process);

/// The `main` of a private program, which takes one or two arguments. It first drops what the build
/// tool handed down: its pipes, and signals ignored or blocked.
[[noreturn]] void runPrivateProgram(StringRef name, ArrayRef<char*> words,
                                    function_ref<Error(ArrayRef<char*> arguments)> work);

/// For a new daemon. Leaves the build's session and directory.
Error becomeDaemon();

} // namespace cairn
