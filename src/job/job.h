// One compile, from its command line to its outputs:
//
//   quick key -> content key -> embedded compiler -> outside compiler -> the real command
#pragma once

#include "job/executor.h"
#include "job/settings.h"

namespace cairn {

struct Executors {
  Executor& embedded;
  Executor& outside; ///< Takes every task. It runs the compiler itself, so it is also the oracle.
};

/// Runs and counts a job. Gives its exit status, or nothing if the caller must now run the real
/// command.
std::optional<int> runJob(const std::string& program, ArrayRef<std::string> arguments,
                          const Settings& settings, const Executors& executors);

} // namespace cairn
