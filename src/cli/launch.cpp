#include "cli/launch.h"

#include "cli/installation.h"
#include "job/compile_job.h"
#include "job/compiler.h"
#include "job/counted_job.h"
#include "job/outputs.h"
#include "link/link_job.h"
#include "link/link_plan.h"
#include "server/embedded_executor.h"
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
    EmbeddedExecutor embedded(settings, findWorkerPaths);
    OutsideExecutor outside;
    const auto job = [&](const JobContext& context) -> Expected<int> {
      CAIRN_ASSIGN(Command command, captureCommand(compiler->path, arguments));
      if (linkingOf(command.arguments) == Linking::Only)
        return runLink(context, std::move(command), findTraceShim);
      return runCompile(context, std::move(command), {embedded, outside});
    };
    if (const std::optional<int> status = runCounted(settings, arguments, job))
      return *status;
    if (const auto status = runWithTickets(settings, compiler->path, arguments, findTraceShim))
      return *status;
  }
  return becomeCommand(compiler->path, arguments);
}

} // namespace cairn
