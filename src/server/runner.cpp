#include "server/runner.h"

#include "frontend/embedded_compiler.h"
#include "server/prefault.h"

#include <csignal>

#include <sys/wait.h>
#include <unistd.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;

/// Without its client or its server a process here has no purpose.
template <class T> T orExit(Expected<T> value) {
  if (!value)
    ::_exit(0);
  return std::move(*value);
}

void orExit(Error error) {
  if (error)
    ::_exit(0);
}

void reapChildren(int) {
  const int saved = errno;
  while (::waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  errno = saved;
}

class Runner final : public CompileHost {
public:
  Runner(Channel client, Channel server, ArrayRef<ProgramFile> compiler)
      : client_(std::move(client)), server_(std::move(server)), compiler_(compiler) {}

  CompileRequest take(Assignment assignment) {
    assignment.job.limits.apply();
    whyNotResumed_ = std::move(assignment.whyNotResumed);
    return std::move(assignment.job.compile);
  }

  std::optional<CompileRequest> park(const CheckpointPlace& place) override {
    auto ends = orNothing(Channel::makePair());
    const pid_t checkpoint = ends ? ::fork() : -1;
    if (checkpoint == 0) {
      ends->first = Channel();
      return waitAsCheckpoint(std::move(ends->second));
    }
    if (checkpoint > 0)
      llvm::consumeError(server_.send(RunnerMessage(Parked{checkpoint, place}), ends->first.fd()));
    return std::nullopt;
  }

  void accept() override {
    orExit(client_.send(WorkerMessage(Started{::getpid(), compiler_})));
    dieWithClient(true);
  }

  void refuse(const Refusal& refusal) override {
    llvm::consumeError(server_.send(RunnerMessage(refusal)));
    ::_exit(0);
  }

  std::optional<BackendResult> findBackendResult(const BackendInput& input) override {
    return ask<std::optional<BackendResult>>(input);
  }

  std::vector<LoadedModule> findModule(const ModuleQuery& query) override {
    return ask<std::vector<LoadedModule>>(ModuleMessage(query));
  }

  std::optional<ImplicitModule> keepModule(BuiltModule module) override {
    return ask<std::optional<ImplicitModule>>(ModuleMessage(std::move(module)));
  }

  std::optional<std::string> findChange(const std::vector<ImplicitModule>& modules) override {
    return ask<std::optional<std::string>>(ModuleMessage(modules));
  }

  std::vector<std::optional<std::string>> findFragments(ArrayRef<FragmentKey> keys) override {
    return ask<std::vector<std::optional<std::string>>>(FragmentMessage(keys.vec()));
  }

  bool claimCore() override { return ask<bool>(FragmentMessage(CoreCall::Claim)); }
  void releaseCores() override { ask<bool>(FragmentMessage(CoreCall::Release)); }

  void finish(CompileOutcome outcome) override {
    dieWithClient(false);
    if (auto* execution = std::get_if<Execution>(&outcome);
        execution != nullptr && execution->reuse.checkpoint == CheckpointUse::NoneYet) {
      execution->reuse.checkpoint = whyNotResumed_.use;
      execution->reuse.detail = whyNotResumed_.detail;
    }
    llvm::consumeError(client_.send(WorkerMessage(std::move(outcome))));
    ::_exit(0);
  }

private:
  template <class Answer> Answer ask(const WorkerMessage& question) {
    dieWithClient(false);
    orExit(client_.send(question));
    auto answer = orExit(client_.receive<Answer>());
    dieWithClient(true);
    return answer;
  }

  /// While no message is due, the only event on the connection is its end. The kernel then sends
  /// SIGIO, which kills.
  void dieWithClient(bool armed) const {
    ::fcntl(client_.fd(), F_SETOWN, ::getpid());
    ::fcntl(client_.fd(), F_SETFL, armed ? O_ASYNC : 0);
    if (armed && client_.waitForInput(0ms))
      ::_exit(0);
  }

  /// Returns only in a child that has been given a job.
  CompileRequest waitAsCheckpoint(Channel control) {
    client_ = Channel();
    server_ = Channel();
    std::ignore = ::chdir("/"); // So that the client's file system can be unmounted.
    std::signal(SIGCHLD, reapChildren);
    Spawn spawn;
    Fd passed;
    do {
      passed.reset();
      spawn = orExit(control.receive<Spawn>(&passed));
    } while (::fork() != 0);

    control = Channel();
    server_ = Channel(std::move(passed));
    if (spawn.isSpare) {
      prefault([&] { return server_.waitForInput(0ms); });
      orExit(server_.send(RunnerMessage(SpareReady{::getpid()})));
    }
    Assignment assignment = orExit(server_.receive<Assignment>(&passed));
    client_ = Channel(std::move(passed));
    return take(std::move(assignment));
  }

  Channel client_;
  Channel server_;
  std::vector<ProgramFile> compiler_;
  Refusal whyNotResumed_;
};

} // namespace

void runAssignment(Assignment assignment, Channel client, Channel server,
                   ArrayRef<ProgramFile> compiler) {
  Runner runner(std::move(client), std::move(server), compiler);
  const CompileRequest request = runner.take(std::move(assignment));
  runner.accept();
  compile(request, runner);
}

void runAlone(Channel client, ArrayRef<ProgramFile> compiler) {
  ClientMessage message = orExit(client.receive<ClientMessage>());
  if (auto* job = std::get_if<JobRequest>(&message))
    runAssignment({std::move(*job), {CheckpointUse::NoServer}}, std::move(client), Channel(),
                  compiler);
  if (const auto* request = std::get_if<ReplayRequest>(&message)) {
    Runner runner(std::move(client), Channel(), compiler);
    runner.accept();
    replay(*request, runner);
  }
  ::_exit(0);
}

} // namespace cairn
