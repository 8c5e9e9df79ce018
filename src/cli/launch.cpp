#include "cli/launch.h"

#include "cli/installation.h"
#include "job/claim.h"
#include "job/compile_job.h"
#include "job/compiler.h"
#include "job/counted_job.h"
#include "job/counters.h"
#include "job/outputs.h"
#include "link/build_job.h"
#include "link/link_plan.h"
#include "remote/courier_remotes.h"
#include "server/embedded_executor.h"
#include "support/process.h"
#include "trace/prefix_executor.h"
#include "trace/traced_executor.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>

#include <unistd.h>

namespace cairn {
namespace {

// As shells report them.
constexpr int cannotRunStatus = 126;
constexpr int notFoundStatus = 127;

/// Looks for the shim only when a job needs it.
class OutsideExecutor : public Executor {
  Expected<std::optional<Execution>> run(const Task& task) override {
    return TracedExecutor(findTraceShim()).run(task);
  }
};

/// Sends a compile through CAIRN_PREFIX, unless a checkpoint can finish it sooner here, or its
/// source is being edited and should get one.
class Dispatcher : public Executor {
public:
  explicit Dispatcher(const Settings& settings)
      : settings_(settings), embedded_(settings, findWorkerPaths) {}

  Expected<std::optional<Execution>> run(const Task& task) override {
    if (canDistribute(task)) {
      const std::optional<Fd> seat =
          task.isSourceEdited && settings_.server ? claimSeat() : std::nullopt;
      CAIRN_ASSIGN(std::optional<Execution> execution,
                   seat ? embedded_.run(task) : embedded_.resume(task));
      if (!execution)
        execution = sendOut(task);
      if (execution)
        return execution;
    }
    return embedded_.run(task);
  }

private:
  /// A build through a prefix runs more jobs than this machine can, and a `git pull` looks like an
  /// edit to each of them. So only a few at a time may stay.
  std::optional<Fd> claimSeat() const {
    const unsigned cores = llvm::hardware_concurrency().compute_thread_count();
    for (uint64_t seat = 0; seat < (cores + 1) / 2; ++seat)
      if (auto claim = claimWork(settings_.folder, {Hasher("seat").add(seat).finish()}))
        return claim;
    return std::nullopt;
  }

  std::optional<Execution> sendOut(const Task& task) const {
    std::optional<Execution> execution = runThroughPrefix(task, findTraceShim());
    llvm::consumeError(Counters::update(settings_.folder, [&](Counters& counters) {
      counters.count(execution ? Total::PrefixCompiles : Total::PrefixFallbacks);
    }));
    return execution;
  }

  const Settings& settings_;
  EmbeddedExecutor embedded_;
};

Expected<int> compile(const JobContext& context, Command command) {
  command.prefix = context.settings.prefix;
  Dispatcher dispatcher(context.settings);
  OutsideExecutor outside;
  return runCompile(context, std::move(command), {dispatcher, outside});
}

Expected<int> compileOrLink(const JobContext& context, const std::string& compiler) {
  CAIRN_ASSIGN(Command command, captureCommand(compiler, context.givenArguments));
  const Linking linking = linkingOf(command.arguments);
  if (linking == Linking::Only)
    return runLink(context, std::move(command), findTraceShim);
  // A header's precompilation has no -c either, and has a plan.
  if (linking == Linking::AfterCompiling && !orNothing(planCompile(command)))
    return runCompileAndLink(context, command, compile, findTraceShim);
  return compile(context, std::move(command));
}

/// Otherwise the first files that are opened would stand in for them.
bool hasStandardStreams() {
  return llvm::all_of(std::array{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                      [](int fd) { return ::fcntl(fd, F_GETFD) >= 0; });
}

} // namespace

bool canRunJobs(const Settings& settings) { return !settings.disable && hasStandardStreams(); }

int reportNotFound(StringRef program) {
  printError(("cairn: cannot find a program named '" + program + "'; see 'cairn --help'\n").str());
  return notFoundStatus;
}

int becomeCommand(const std::string& program, const std::vector<std::string>& arguments) {
  printError("cairn: " + llvm::toString(replaceProcess(program, arguments)) + "\n");
  return cannotRunStatus;
}

int launch(std::vector<std::string> arguments) {
  Settings settings = loadSettings();
  settings.remarks |= std::erase(arguments, "-Rcompile-job-cache") != 0;

  // As with both CC="cairn gcc" and a CMake launcher.
  while (arguments.size() > 1 && llvm::sys::path::filename(arguments.front()) == "cairn")
    arguments.erase(arguments.begin());

  const std::optional<FoundCompiler> compiler = findCompiler(arguments.front());
  if (!compiler)
    return reportNotFound(arguments.front());
  if (compiler->isShadowed)
    arguments.front() = compiler->path;

  if (canRunJobs(settings)) {
    const auto job = [&](JobContext context) {
      CourierRemotes remotes(settings, findCourier);
      context.remotes = remotes.count() != 0 ? &remotes : nullptr;
      Expected<int> status = compileOrLink(context, compiler->path);
      remotes.settle(context.report);
      return status;
    };
    if (const std::optional<int> status = runCounted(settings, arguments, job))
      return *status;
    if (const auto status = runWithTickets(settings, compiler->path, arguments, findTraceShim))
      return *status;
  }
  return becomeCommand(compiler->path, arguments);
}

} // namespace cairn
