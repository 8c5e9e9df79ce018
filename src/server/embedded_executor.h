// The launcher's side of a compile by the embedded clang. Whatever goes wrong with the server, the
// job goes to a worker of its own; whatever goes wrong there, to the next executor.
#pragma once

#include "job/executor.h"
#include "job/settings.h"
#include "server/protocol.h"
#include "server/worker_launch.h"

namespace cairn {

class EmbeddedExecutor : public Executor {
public:
  /// `findPaths` is called only on a miss.
  EmbeddedExecutor(const Settings& settings, WorkerPaths (*findPaths)())
      : settings_(settings), findPaths_(findPaths) {}

  Expected<std::optional<Execution>> run(const Task& task) override {
    return compile(task, /*onlyResumes=*/false);
  }
  /// Takes the task only if a checkpoint can serve it.
  Expected<std::optional<Execution>> resume(const Task& task) const {
    return compile(task, /*onlyResumes=*/true);
  }

private:
  Expected<std::optional<Execution>> compile(const Task& task, bool onlyResumes) const;
  Expected<CompileOutcome> submit(const WorkerPaths& paths, JobRequest& job,
                                  const Task& task) const;

  const Settings& settings_;
  WorkerPaths (*findPaths_)();
};

/// Compiles a stored job again, reading nothing but `request`.
Expected<Execution> replayInWorker(const WorkerPaths& paths, ReplayRequest request);

} // namespace cairn
