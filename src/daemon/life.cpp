#include "daemon/life.h"

#include "daemon/address.h"
#include "support/process.h"

#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <thread>

#include <sys/socket.h>
#include <unistd.h>

namespace cairn {
namespace {

Expected<pid_t> startOn(int socket, const DaemonCommand& command) {
  CAIRN_ASSIGN(const Fd nothing, openFile("/dev/null", O_RDWR));
  return spawn({.program = command.arguments.front(),
                .arguments = command.arguments,
                .variables = command.variables,
                .redirects = {{nothing.get(), STDIN_FILENO},
                              {nothing.get(), STDOUT_FILENO},
                              {nothing.get(), STDERR_FILENO},
                              {socket, daemonSocketFd}}});
}

/// proc_pid_stat(5): "pid (name) state ...".
std::string statusLineOf(pid_t process) {
  return orNothing(readFile("/proc/" + Twine(process) + "/stat")).value_or("");
}

} // namespace

Expected<std::unique_ptr<PrivateProcess>> PrivateProcess::start(const DaemonCommand& command) {
  CAIRN_ASSIGN(auto ends, Channel::makePair());
  CAIRN_ASSIGN(const pid_t pid, startOn(ends.second.fd(), command));
  return std::make_unique<PrivateProcess>(std::move(ends.first), pid);
}

PrivateProcess::~PrivateProcess() {
  killDaemon(pid_); // By name: where SIGCHLD is ignored, its pid may have passed to another.
  channel_ = Channel();
  llvm::consumeError(waitFor(pid_).takeError());
}

Expected<Channel> reachDaemon(StringRef address, const DaemonCommand& command) {
  if (auto channel = orNothing(connectTo(address)))
    return std::move(*channel);
  // Whoever binds the address starts the daemon. Jobs can queue there while it loads.
  if (const auto listener = orNothing(listenOn(address)))
    CAIRN_TRY(startOn(listener->get(), command).takeError());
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

void killDaemon(pid_t process) {
  const std::string line = statusLineOf(process);
  if (StringRef(line).contains(" (cairn-worker) ") || StringRef(line).contains(" (cairn-courier) "))
    ::kill(process, SIGKILL);
}

void runPrivateProgram(StringRef name, ArrayRef<char*> words,
                       function_ref<Error(ArrayRef<char*> arguments)> work) {
  closeAllBut({daemonSocketFd});
  for (const int signal : {SIGCHLD, SIGIO, SIGTERM})
    std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  Error error = words.size() == 2 || words.size() == 3
                    ? work(words.drop_front())
                    : makeError("only cairn starts this program");
  const int status = error ? 1 : 0;
  llvm::logAllUnhandledErrors(std::move(error), llvm::errs(), name + ": ");
  ::_exit(status);
}

Error becomeDaemon() {
  // Listening again tells clients this process's pid instead of the launcher's.
  if (::setsid() < 0 || ::chdir("/") != 0 || ::listen(daemonSocketFd, SOMAXCONN) != 0)
    return systemError("cannot become a daemon");
  return Error::success();
}

} // namespace cairn
