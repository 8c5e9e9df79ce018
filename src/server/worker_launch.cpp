#include "server/worker_launch.h"

#include "server/address.h"
#include "server/protocol.h"
#include "support/process.h"

#include <csignal>
#include <thread>

#include <unistd.h>

namespace cairn {
namespace {

Expected<pid_t> startWorker(const WorkerPaths& paths, std::vector<std::string> arguments,
                            std::vector<std::string> variables, int socket) {
  CAIRN_ASSIGN(const Fd nothing, openFile("/dev/null", O_RDWR));
  arguments.insert(arguments.begin(), {paths.worker, paths.clang});
  return spawn({.program = paths.worker,
                .arguments = std::move(arguments),
                .variables = std::move(variables),

                .redirects = {{nothing.get(), STDIN_FILENO},
                              {nothing.get(), STDOUT_FILENO},
                              {nothing.get(), STDERR_FILENO},
                              {socket, workerSocketFd}}});
}

/// proc_pid_stat(5): "pid (name) state ...".
std::string statusLineOf(pid_t process) {
  return orNothing(readFile("/proc/" + Twine(process) + "/stat")).value_or("");
}

} // namespace

Expected<std::unique_ptr<PrivateRunner>> PrivateRunner::start(const WorkerPaths& paths) {
  CAIRN_ASSIGN(auto ends, Channel::makePair());
  CAIRN_ASSIGN(const pid_t pid, startWorker(paths, {}, {}, ends.second.fd()));
  return std::make_unique<PrivateRunner>(std::move(ends.first), pid);
}

PrivateRunner::~PrivateRunner() {
  killWorker(pid_); // By name: where SIGCHLD is ignored, its pid may have passed to another.
  channel_ = Channel();
  llvm::consumeError(waitFor(pid_).takeError());
}

Expected<Channel> reachServer(const WorkerPaths& paths, const std::string& storeFolder) {
  const std::string address = serverAddress(storeFolder, {paths.worker, paths.clang});
  if (auto channel = orNothing(connectTo(address)))
    return std::move(*channel);
  // Whoever binds the address starts the server. Jobs can queue there while it loads, and
  // binds every symbol once for all of them.
  if (const auto listener = orNothing(listenOn(address)))
    CAIRN_TRY(startWorker(paths, {storeFolder}, {"LD_BIND_NOW=1"}, listener->get()).takeError());
  else
    std::this_thread::sleep_for(std::chrono::milliseconds(1)); // The winner is about to listen.
  return connectTo(address);
}

ProcessState stateOf(pid_t process) {
  const std::string line = statusLineOf(process);
  const StringRef state = StringRef(line).rsplit(") ").second.take_front();
  if (state.empty() || state == "Z" || state == "X")
    return ProcessState::Ended;
  return state.equals_insensitive("t") ? ProcessState::Suspended : ProcessState::Alive;
}

void killWorker(pid_t process) {
  if (StringRef(statusLineOf(process)).contains(" (cairn-worker) "))
    ::kill(process, SIGKILL);
}

} // namespace cairn
