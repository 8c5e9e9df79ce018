#include "trace/traced_executor.h"

#include "trace/attended_run.h"
#include "trace/inputs.h"
#include "trace/noise.h"
#include "trace/outputs.h"
#include "trace/precompiled.h"
#include "trace/programs.h"
#include "trace/searched_names.h"
#include "trace/variables.h"

namespace cairn {
namespace {

/// Lets the compiler inherit `fd` under a number that neither a shell nor make's jobserver uses.
Expected<Fd> handDown(int fd, ProcessSpec& spec) {
  constexpr int lowest = 32;
  Fd copy(::fcntl(fd, F_DUPFD_CLOEXEC, lowest));
  if (!copy)
    return systemError("cannot pass a file to the compiler");
  spec.redirects.push_back({copy.get(), copy.get()});
  return copy;
}

Expected<CapturedRun> runWithShim(const Task& task, const std::string& shimPath,
                                  const Trace& trace) {
  ProcessSpec spec{.program = task.command.program, .arguments = task.givenArguments};
  CAIRN_ASSIGN(const Fd traceFd, handDown(trace.fd(), spec));
  spec.variables.push_back(traceVariable + ("=" + std::to_string(traceFd.get())));

  // LD_PRELOAD cannot quote a space, a colon or a dollar sign, so it names a descriptor.
  auto shim = openFile(shimPath, O_RDONLY);
  if (!shim)
    return bypassError(BypassReason::WorkerError,
                       llvm::toString(shim.takeError()) + "; install cairn again");
  CAIRN_ASSIGN(const Fd shimFd, handDown(shim->get(), spec));
  std::string preload = "LD_PRELOAD=/proc/self/fd/" + std::to_string(shimFd.get());
  if (const auto others = environmentValue("LD_PRELOAD"))
    preload += (":" + *others).str();
  spec.variables.push_back(std::move(preload));
  return runAttended(std::move(spec));
}

void describe(std::vector<Event> events, const Task& task, FileTime startedAt,
              Execution& execution) {
  FactRecorder recorder;
  execution.programFiles = recordPrograms(events, recorder);
  dropNoise(events, task.plan);
  foldPathSearches(events, recorder);
  refuseModuleCache(events, recorder);
  Effects effects = takeEffects(events, recorder);
  execution.outputs = std::move(effects.outputs);
  execution.removed = std::move(effects.removed);
  excuseBuildTime(events, execution.outputs);
  recordInputs(events, task, startedAt, recorder);
  recordSizesAndTimes(events, task.plan, execution.outputs, recorder);
  recordVariables(events, task.plan.family, recorder);
  if (!showsSearchPath(events, execution.outputs))
    execution.searchedNames = searchedNames(events, task);
  execution.facts = recorder.facts();
  execution.spoiled = recorder.spoiled();
}

} // namespace

Expected<std::optional<Execution>> TracedExecutor::run(const Task& task) {
  const std::string& program = task.command.program;
  CAIRN_TRY(checkTraceable(program));
  const FileTime startedAt = currentFileTime();
  CAIRN_ASSIGN(Trace trace, Trace::create(startedAt));
  CAIRN_ASSIGN(CapturedRun run, runWithShim(task, shimPath_, trace));
  const std::optional<int> exitCode = run.status.code();
  if (!exitCode)
    return bypassError(BypassReason::WorkerError, program + " crashed");

  Execution execution{
      .exitCode = *exitCode, .out = std::move(run.out), .err = std::move(run.err), .applied = true};
  Expected<std::vector<Event>> events = trace.events();
  if (events && allAnnounced(*events)) {
    describe(std::move(*events), task, startedAt, execution);
    return execution;
  }
  execution.spoiled =
      events ? Bypass{BypassReason::UnknownCompiler, "a part of " + program + " cannot be traced"}
             : toBypass(events.takeError(), BypassReason::UntrackedInput);
  // A loader that could not take the shim may have complained or given up.
  if (execution.exitCode != 0 || !execution.err.empty())
    return bypassError(execution.spoiled->reason, execution.spoiled->detail);
  return execution;
}

} // namespace cairn
