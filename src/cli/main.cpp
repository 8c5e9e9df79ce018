// The launcher: `cairn COMPILER ARGS...`, a link named like a compiler, or a subcommand.
#include "cli/installation.h"
#include "cli/subcommands.h"
#include "job/compile_job.h"
#include "job/compiler.h"
#include "job/counted_job.h"
#include "job/outputs.h"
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

int launch(std::vector<std::string> arguments) {
  Settings settings = loadSettings();
  settings.remarks |= std::erase(arguments, "-Rcompile-job-cache") != 0;

  // As with both CC="cairn gcc" and a CMake launcher.
  while (arguments.size() > 1 && llvm::sys::path::filename(arguments.front()) == "cairn")
    arguments.erase(arguments.begin());

  const std::optional<FoundCompiler> compiler = findCompiler(arguments.front());
  if (!compiler) {
    printError("cairn: cannot find a program named '" + arguments.front() +
               "'; see 'cairn --help'\n");
    return notFoundStatus;
  }
  if (compiler->isShadowed)
    arguments.front() = compiler->path;

  if (!settings.disable && hasStandardStreams()) {
    EmbeddedExecutor embedded(settings, findWorkerPaths);
    OutsideExecutor outside;
    const auto job = [&](const JobContext& context) -> Expected<int> {
      CAIRN_ASSIGN(Command command, captureCommand(compiler->path, arguments));
      return runCompile(context, std::move(command), {embedded, outside});
    };
    if (const std::optional<int> status = runCounted(settings, arguments, job))
      return *status;
  }
  printError("cairn: " + llvm::toString(replaceProcess(compiler->path, arguments)) + "\n");
  return cannotRunStatus;
}

} // namespace
} // namespace cairn

int main(int argc, char** argv) {
  using namespace cairn;
  if (argc > 0 && !llvm::sys::path::filename(argv[0]).starts_with("cairn"))
    return launch({argv, argv + argc});
  if (argc < 2 || isSubcommand(argv[1]))
    return runSubcommand(argc, argv);
  return launch({argv + 1, argv + argc});
}
