#include "runtime/child.h"

#include "runtime/code_scan.h"

#include <future>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace cairn::runtime {
namespace {

/// Runs in the child of a vfork. A failure's errno goes to `report`.
[[noreturn]] void become(const Child::Spec& spec, char* const* argv, pid_t parent, int report) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(unservedStatus);
  for (const auto [from, to] : spec.redirects) {
    dup2(from, to);
    fcntl(to, F_SETFD, 0);
  }
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN &&
        action.sa_handler != SIG_DFL)
      ::signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // A process that another thread is starting may still have the new file open for writing.
  for (int tries = 0; tries < 1000; ++tries) {
    char* const nothing = nullptr;
    execve(spec.program.c_str(), argv, spec.keepsEnvironment ? environ : &nothing);
    if (errno != ETXTBSY)
      break;
    usleep(1000);
  }
  const int cause = errno;
  writeFully(report, {reinterpret_cast<const char*>(&cause), sizeof cause});
  _exit(unservedStatus);
}

/// -1 with errno set if it fails.
pid_t spawn(const Child::Spec& spec) {
  std::vector<char*> argv;
  argv.reserve(spec.arguments.size() + 1);
  for (const std::string& argument : spec.arguments)
    argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  std::optional<Pipe> report = Pipe::create();
  if (!report)
    return -1;
  const pid_t parent = getpid();
  // posix_spawn cannot ask for a signal on the parent's death, and fork copies page tables.
  const pid_t process = vfork(); // NOLINT(bugprone-unsafe-functions)
  if (process == 0)
    become(spec, argv.data(), parent, report->writing.get());
  report->writing.reset();
  int cause = 0;
  if (process < 0 || readSome(report->reading.get(), &cause, sizeof cause) <= 0)
    return process;
  waitpid(process, nullptr, 0);
  errno = cause;
  return -1;
}

} // namespace

Child::~Child() {
  signal(SIGKILL);
  if (parent_.joinable())
    parent_.join();
}

std::optional<std::string> Child::start(const Spec& spec, std::function<void(int)> ended) {
  const std::scoped_lock lock(mutex_);
  if (process_ != 0)
    return "the program is still running";
  std::promise<std::pair<pid_t, int>> outcome;
  auto started = outcome.get_future();
  parent_ = startQuietThread([this, &spec, outcome = std::move(outcome), ended = std::move(ended),
                              earlier = std::move(parent_)]() mutable {
    const pid_t process = spawn(spec);
    outcome.set_value({process, errno});
    if (earlier.joinable())
      earlier.join();
    if (process > 0)
      ended(reap(process));
  });
  const auto [process, cause] = started.get();
  if (process < 0)
    return failureOf("cannot run " + spec.program, cause);
  process_ = process;
  return std::nullopt;
}

int Child::reap(pid_t process) {
  siginfo_t event{};
  while (waitid(P_PID, process, &event, WEXITED | WNOWAIT) == 0 ? event.si_code == CLD_TRAPPED
                                                                : errno == EINTR)
    awaitEndOfScan();
  // The number stays the process's own for as long as a signal may be sent to it.
  const std::scoped_lock lock(mutex_);
  int status = W_EXITCODE(unservedStatus, 0);
  waitpid(process, &status, 0);
  process_ = 0;
  return status;
}

void Child::signal(int number) {
  const std::scoped_lock lock(mutex_);
  if (process_ != 0)
    kill(process_, number);
}

} // namespace cairn::runtime
