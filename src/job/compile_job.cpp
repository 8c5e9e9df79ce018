#include "job/compile_job.h"

#include "job/keys.h"
#include "job/large_files.h"
#include "job/outputs.h"
#include "job/stored_fragments.h"
#include "job/tickets.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

/// Clang names an OpenMP target region after its source's inode, which is not a fact.
bool showsInode(const CompilePlan& plan, const Execution& execution) {
  return plan.usesOpenMp && plan.family == CompilerFamily::Clang &&
         llvm::any_of(execution.outputs, [](const OutputFile& output) {
           return StringRef(output.bytes).contains("__omp_offloading_");
         });
}

class CompileJob : public Job {
public:
  CompileJob(const JobContext& context, Command command, const Executors& executors)
      : Job(context, std::move(command)), executors_(executors) {}

protected:
  Expected<CompilePlan> makePlan() override { return planCompile(command_); }

  Expected<std::optional<Adoption>> findEquivalent() override {
    if (plan().searchesForSource || plan().isProbe) {
      keys_.content = keys_.quick;
      return std::nullopt;
    }
    const std::string& path = plan().source;
    const auto status = statPath(path);
    if (status && !status->isRegular() && !status->isFolder())
      return bypassError(BypassReason::StandardStream, path);
    const auto source = status ? orNothing(space_.digests.of(path, *status)) : std::nullopt;
    if (!source)
      return bypassError(BypassReason::BadCommand, "cannot read " + path);
    keys_.content = contentKey(command_, plan(), source->content);
    return settings().recache ? std::nullopt : findByContentKey(space_, keys_.content, plan());
  }

  std::optional<std::vector<std::string>> mainInputs() const override {
    return std::vector{plan().source};
  }

  Expected<Execution> execute() override {
    if (plan().isProbe)
      return executePlainly();
    const std::vector<Edit> edits = findEdits(space_.store, lookup_);
    const auto findBackend = [&](const BackendInput& input, ArrayRef<ProgramFile> compiler) {
      return findBackendResult(space_, input, compiler);
    };
    const auto whileWaiting = [&](ArrayRef<ProgramFile> compiler) {
      hashLargeFiles(space_.store, settings().folder,
                     llvm::to_vector(llvm::map_range(compiler, std::mem_fn(&ProgramFile::path))));
      if (command_.mode == Mode::Functions)
        fragments_.setCompiler(compiler);
      prepareToRecord(space_, lookup_.newestFacts);
    };
    Task task{command_, plan(), context_.givenArguments, space_.digests, edits};
    task.whileWaiting = whileWaiting;
    task.store = &space_.store;
    task.fragments = &fragments_;
    task.root = root();
    task.isSourceEdited = isEdited(plan().source, lookup_);
    if (!settings().recache)
      task.findBackendResult = findBackend;
    CAIRN_ASSIGN(Execution execution, offer(task, {&executors_.embedded, &executors_.outside}));
    if (showsInode(plan(), execution))
      return bypassError(BypassReason::UntrackedInput, "an OpenMP target region");
    fragments_.releaseCores();
    if (FragmentUse& use = execution.reuse.fragments.use;
        command_.mode == Mode::Functions && use == FragmentUse::NotAsked && execution.exitCode == 0)
      use = execution.includeTree ? FragmentUse::NotAnObject : FragmentUse::OutsideCompiler;
    return execution;
  }

  /// The oracle for an assembled object is one that is assembled with nothing reused.
  Expected<Execution> executePlainly() override {
    Task task{command_, plan(), context_.givenArguments, space_.digests};
    task.store = &space_.store;
    if (command_.mode == Mode::Functions && !plan().isProbe) {
      CAIRN_ASSIGN(std::optional<Execution> fresh, executors_.embedded.run(task));
      if (fresh && fresh->reuse.fragments.use == FragmentUse::Assembled) {
        CAIRN_TRY(applyExecution(*fresh));
        return std::move(*fresh);
      }
    }
    return offer(task, {&executors_.outside});
  }

  Error deliver(const StoredResult& result) override {
    if (!settings().tickets || result.outputs.empty())
      return Job::deliver(result);
    CAIRN_TRY(writeOutputs(space_.store, ArrayRef(result.outputs).drop_front()));
    return writeTicket(space_, settings().folder, command_, result);
  }

  Error keep(Execution execution) override {
    if (!settings().tickets)
      return keepInBackground(execution) ? Error::success() : keepNow(std::move(execution));
    // The object stays in place until the store is seen to give it back.
    CAIRN_TRY(keepNow(std::move(execution)));
    const auto result = load<StoredResult>(space_.store, *context_.report.result);
    if (result && !result->outputs.empty() &&
        !llvm::errorToBool(writeTicket(space_, settings().folder, command_, *result)))
      llvm::consumeError(commit());
    return Error::success();
  }

private:
  /// Runs the task with the first executor that takes it.
  static Expected<Execution> offer(const Task& task, ArrayRef<Executor*> executors) {
    for (Executor* executor : executors) {
      CAIRN_ASSIGN(std::optional<Execution> execution, executor->run(task));
      if (execution)
        return std::move(*execution);
    }
    return bypassError(BypassReason::UnknownCompiler, task.command.program);
  }

  Error keepNow(Execution execution) {
    fragments_.keep(execution);
    return Job::keep(std::move(execution));
  }

  bool keepInBackground(Execution& execution) {
    if (execution.reuse.checkpoint != CheckpointUse::Resumed || execution.spoiled ||
        llvm::errorToBool(recordSources(space_, *execution.includeTree)) ||
        !inBackground([&] { llvm::consumeError(keepNow(std::move(execution))); }))
      return false;
    context_.report.result = idOf(Delivery::of(execution).result);
    return true;
  }

  const Executors& executors_;
  StoredFragments fragments_{space_, !settings().recache};
};

} // namespace

Expected<int> runCompile(const JobContext& context, Command command, const Executors& executors) {
  command.mode = context.settings.mode;
  return CompileJob(context, std::move(command), executors).run();
}

} // namespace cairn
