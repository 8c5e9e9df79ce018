// `cairn run`.
#pragma once

#include "job/settings.h"

namespace cairn {

struct RunOptions {
  bool watch = false;
  bool sandbox = false;
  std::string on;
  std::vector<std::string> words;     ///< For clang: flags, and sources or one program.
  std::vector<std::string> arguments; ///< For the program.
};

/// Moves out of `words`, which begin with "cairn run", all that is not an option of cairn's.
void takeRunWords(std::vector<std::string>& words, RunOptions& options);

/// It returns only if the program could not be started, with an exit status.
int runProgram(RunOptions options);

} // namespace cairn
