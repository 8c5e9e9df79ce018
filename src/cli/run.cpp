#include "cli/run.h"

#include "cli/installation.h"
#include "jit/start.h"
#include "job/outputs.h"

#include <llvm/Support/raw_ostream.h>

namespace cairn {

void takeRunWords(std::vector<std::string>& words, RunOptions& options) {
  const auto dashes = llvm::find(words, "--");
  if (dashes != words.end())
    options.arguments.assign(dashes + 1, words.end());
  std::vector<std::string> own(words.begin(), words.begin() + 2);
  bool isValue = false;
  for (std::string& word : llvm::make_range(words.begin() + 2, dashes)) {
    const StringRef name = StringRef(word).split('=').first;
    const bool isOwn = std::exchange(isValue, word == "--on") ||
                       llvm::is_contained({"--watch", "--sandbox", "--on", "--help", "-h"}, name);
    (isOwn ? own : options.words).push_back(std::move(word));
  }
  words = std::move(own);
}

int runProgram(RunOptions options) {
  const Settings settings = loadSettings();
  const jit::Request request{std::move(options.words), options.watch, findWorkerPaths().clang,
                             findPrivateFolder()};
  Error error = settings.problem
                    ? makeError(*settings.problem)
                    : jit::startProgram(settings, request, std::move(options.arguments),
                                        {std::move(options.on), options.sandbox});
  llvm::logAllUnhandledErrors(std::move(error), llvm::errs(), "cairn: ");
  return failureStatus;
}

} // namespace cairn
