#include "cli/exec.h"

#include "cli/launch.h"
#include "job/counted_job.h"
#include "job/outputs.h"

namespace cairn {

int execGenerator(Generator generator, std::vector<std::string> words) {
  auto program = findProgram(generator.arguments.front());
  if (!program)
    return reportNotFound(generator.arguments.front());
  generator.program = std::move(*program);
  if (Error error = isolateGenerator())
    return printStreams("", "cairn: " + llvm::toString(std::move(error)) + "\n", failureStatus);

  words.front() = "cairn"; // Its path is no part of the key.
  const Settings settings = loadSettings();
  if (canRunJobs(settings))
    if (const std::optional<int> status =
            runCounted(settings, words,
                       [&](const JobContext& context) { return runGenerator(context, generator); }))
      return *status;
  return becomeCommand(generator.program, generator.arguments);
}

} // namespace cairn
