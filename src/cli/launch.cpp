#include "cli/launch.h"

#include "cli/dispatcher.h"
#include "cli/installation.h"
#include "job/compile_job.h"
#include "job/compiler.h"
#include "job/counted_job.h"
#include "job/outputs.h"
#include "link/link_plan.h"
#include "link/split_job.h"
#include "remote/courier_remotes.h"
#include "support/process.h"
#include "trace/traced_executor.h"

#include <llvm/Support/Path.h>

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
  // A hit parses no flag, so only a compile that has no plan learns that it has several sources.
  Expected<int> status = compile(context, command);
  if (status)
    return status;
  const Bypass bypass = toBypass(status.takeError(), BypassReason::WorkerError);
  if (bypass.reason == BypassReason::SeveralSources)
    return runSeveralCompiles(context, command, compile);
  return bypassError(bypass);
}

/// Otherwise the first files that are opened would stand in for them.
bool hasStandardStreams() {
  return llvm::all_of(std::array{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                      [](int fd) { return ::fcntl(fd, F_GETFD) >= 0; });
}

} // namespace

bool canRunJobs(const Settings& settings) { return !settings.disable && hasStandardStreams(); }

int reportNotFound(StringRef program) {
  printMessage("cannot find a program named '" + program + "'; see 'cairn --help'");
  return notFoundStatus;
}

int becomeCommand(const std::string& program, const std::vector<std::string>& arguments) {
  printMessage(llvm::toString(replaceProcess(program, arguments)));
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
