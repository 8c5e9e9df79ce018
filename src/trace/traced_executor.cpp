#include "trace/traced_executor.h"

#include "trace/inputs.h"
#include "trace/noise.h"
#include "trace/outputs.h"
#include "trace/precompiled.h"
#include "trace/programs.h"
#include "trace/searched_names.h"
#include "trace/variables.h"

namespace cairn {

void describeTrace(std::vector<Event> events, const Task& task, Stage stage, FileTime startedAt,
                   Execution& execution) {
  FactRecorder recorder;
  execution.programFiles = recordPrograms(events, recorder);
  dropNoise(events, task.plan, stage);
  foldPathSearches(events, recorder);
  refuseModuleCache(events, recorder);
  Effects effects = takeEffects(events, recorder);
  execution.outputs = std::move(effects.outputs);
  execution.removed = std::move(effects.removed);
  if (stage == Stage::Compile) {
    excuseBuildTime(events, execution.outputs);
    recordSizesAndTimes(events, task, execution.outputs, recorder);
  }
  recordInputs(events, task, stage, startedAt, recorder);
  recordVariables(events, task.plan.family, recorder);
  if (stage == Stage::Compile && !showsSearchPath(events, execution.outputs))
    execution.searchedNames = searchedNames(events, task);
  execution.facts = recorder.facts();
  execution.spoiled = recorder.spoiled();
}

Expected<Execution> traceDriver(const Task& task, Stage stage, Preload preload) {
  const std::string& program = task.command.program;
  CAIRN_TRY(checkTraceable(program));
  const FileTime startedAt = currentFileTime();
  CAIRN_ASSIGN(Trace trace, Trace::create(startedAt));
  preload.descriptors.push_back({traceVariable, trace.fd()});
  CAIRN_ASSIGN(CapturedRun run, runPreloaded(program, task.givenArguments, preload));
  const std::optional<int> exitCode = run.status.code();
  if (!exitCode)
    return bypassError(BypassReason::WorkerError, program + " crashed");

  Execution execution{
      .exitCode = *exitCode, .out = std::move(run.out), .err = std::move(run.err), .applied = true};
  Expected<std::vector<Event>> events = trace.events();
  if (events && allAnnounced(*events)) {
    describeTrace(std::move(*events), task, stage, startedAt, execution);
    return execution;
  }
  execution.spoiled =
      events ? Bypass{BypassReason::UnknownCompiler, "a part of " + program + " cannot be traced"}
             : toBypass(events.takeError(), BypassReason::UntrackedInput);
  // A loader that could not take the shim may have complained or given up.
  if (execution.exitCode != 0 || !execution.err.empty())
    return bypassError(*execution.spoiled);
  return execution;
}

Expected<std::optional<Execution>> TracedExecutor::run(const Task& task) {
  return traceDriver(task, Stage::Compile, {shimPath_});
}

} // namespace cairn
