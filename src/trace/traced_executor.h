// The executor for outside compilers: GCC, and any clang job that the embedded one does not take.
//
// The command runs once, unchanged, with a small library preloaded that logs the file calls of each
// of its processes. What they looked for becomes the facts, and what they wrote the outputs. So
// nothing depends on a dependency list, or on knowing how a compiler searches.
#pragma once

#include "job/executor.h"
#include "trace/preload.h"
#include "trace/trace.h"

namespace cairn {

/// Fills in the outputs, programs and facts of a run that began after `startedAt`.
void describeTrace(std::vector<Event> events, const Task& task, Stage stage, FileTime startedAt,
                   Execution& execution);

/// If a signal such as SIGINT or SIGTERM ends the driver, it ends this process as well.
Expected<Execution> traceDriver(const Task& task, Stage stage, Preload preload);

class TracedExecutor : public Executor {
public:
  /// `shimPath` names libcairn-trace.so.
  explicit TracedExecutor(std::string shimPath) : shimPath_(std::move(shimPath)) {}

  /// Takes every task.
  Expected<std::optional<Execution>> run(const Task& task) override;

private:
  std::string shimPath_;
};

} // namespace cairn
