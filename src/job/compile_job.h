// One compile, from its command line to its outputs:
//
//   quick key -> content key -> embedded compiler -> outside compiler -> the real command
#pragma once

#include "job/executor.h"
#include "job/job.h"

namespace cairn {

struct Executors {
  Executor& embedded;
  Executor& outside; ///< Takes every task. It runs the compiler itself, so it is also the oracle.
};

/// Gives the exit status. After an error nothing has been printed.
Expected<int> runCompile(const JobContext& context, Command command, const Executors& executors);

} // namespace cairn
