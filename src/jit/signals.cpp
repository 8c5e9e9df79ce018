#include "jit/signals.h"

#include "trace/attended_run.h"

#include <csignal>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cairn::jit {
namespace {

constexpr std::array otherSignals{SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

int pipeInput = -1;

void note(int number, siginfo_t* info, void*) {
  const int saved = errno;
  const Signal signal{number, info->si_code == SI_KERNEL};
  std::ignore = ::write(pipeInput, &signal, sizeof signal);
  errno = saved;
}

} // namespace

bool Signal::asksToEnd() const { return llvm::is_contained(endingSignals, number); }

Expected<Fd> catchSignals() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    return systemError("cannot make a pipe");
  pipeInput = ends[1];
  for (const int number : llvm::concat<const int>(endingSignals, otherSignals)) {
    struct sigaction action{};
    if (::sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN)
      continue;
    action.sa_sigaction = note;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    ::sigaction(number, &action, nullptr);
  }
  return Fd(ends[0]);
}

std::vector<Signal> takeSignals(int fd) {
  std::vector<Signal> signals;
  for (Signal signal; ::read(fd, &signal, sizeof signal) == sizeof signal;)
    signals.push_back(signal);
  return signals;
}

void endAs(int status) {
  if (WIFSIGNALED(status)) {
    // The program has left its own core.
    const rlimit none{};
    ::setrlimit(RLIMIT_CORE, &none);
    ::signal(WTERMSIG(status), SIG_DFL);
    ::raise(WTERMSIG(status));
  }
  ::_exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

} // namespace cairn::jit
