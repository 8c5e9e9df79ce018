#include "job/job.h"

#include "job/background.h"
#include "job/claim.h"
#include "job/counters.h"
#include "job/history.h"
#include "job/keys.h"
#include "job/outputs.h"
#include "job/record.h"
#include "job/verify.h"
#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <unistd.h>

namespace cairn {
namespace {
constexpr int failureStatus = 1;

/// Prints a job's messages, and gives its exit status: a failure if what it prints is lost.
int printStreams(StringRef out, StringRef err, int exitCode) {
  printError(err);
  if (Error error = writeAll(STDOUT_FILENO, out)) {
    printError("cairn: stdout: " + llvm::toString(std::move(error)) + "\n");
    return failureStatus;
  }
  return exitCode;
}

/// Clang names an OpenMP target region after its source's inode, which is not a fact.
bool showsInode(const CompilePlan& plan, const Execution& execution) {
  return plan.usesOpenMp && plan.family == CompilerFamily::Clang &&
         llvm::any_of(execution.outputs, [](const OutputFile& output) {
           return StringRef(output.bytes).contains("__omp_offloading_");
         });
}

class Job {
public:
  Job(Store& store, Command command, ArrayRef<std::string> givenArguments, const Settings& settings,
      const Executors& executors, JobReport& report)
      : space_(store), command_(std::move(command)), givenArguments_(givenArguments),
        settings_(settings), executors_(executors), report_(report) {}

  /// Gives the exit status. After an error nothing has been printed.
  Expected<int> run() {
    keys_.quick = quickKey(command_);
    awaitBackground(settings_.folder, keys_.quick);
    if (!settings_.recache)
      lookup_ = findByQuickKey(space_, keys_.quick);
    if (lookup_.match && !llvm::errorToBool(writeOutputs(space_.store, lookup_.match->result)))
      return finishQuickHit(*lookup_.match);

    CAIRN_TRY(plan());
    CAIRN_TRY(checkOutputPath(plan_->output));
    const auto status = statPath(plan_->source);
    if (status && !status->isRegular() && !status->isFolder())
      return bypassError(BypassReason::StandardStream, plan_->source);
    const auto source =
        status ? orNothing(space_.digests.of(plan_->source, *status)) : std::nullopt;
    if (!source)
      return bypassError(BypassReason::BadCommand, "cannot read " + plan_->source);
    keys_.content = contentKey(command_, *plan_, source->content);
    if (!settings_.recache)
      if (auto adoption = findByContentKey(space_, keys_.content, *plan_))
        if (!llvm::errorToBool(writeOutputs(space_.store, adoption->result)))
          return finishContentHit(std::move(*adoption));
    return compile();
  }

private:
  Error plan() {
    CAIRN_ASSIGN(plan_, planCompile(command_));
    report_.output = canonicalOutput(command_.directory, plan_->output);
    return Error::success();
  }

  int finishQuickHit(const Match& match) {
    std::vector<ActionKey> used{keys_.quick, match.entry.contentKey, match.job};
    for (const StoredOutput& output : match.result.outputs)
      used.push_back(producerKey(output.content));
    space_.store.markUsed(used);
    llvm::consumeError(commit());
    if (!match.result.outputs.empty())
      report_.output = canonicalOutput(command_.directory, match.result.outputs.front().path);
    noteStored(match.entry);
    return finishHit({.byContentKey = false}, match.result, match.entry.microseconds);
  }

  int finishContentHit(Adoption adoption) {
    const StoredResult result = adoption.result;
    const uint64_t microseconds = adoption.microseconds;
    if (const auto entry = orNothing(recordAdoption(space_, command_, keys_, std::move(adoption))))
      if (!llvm::errorToBool(commit()))
        noteStored(*entry);
    return finishHit({.byContentKey = true}, result, microseconds);
  }

  int finishHit(HitReport hit, const StoredResult& result, uint64_t microseconds) {
    report_.key = keys_.quick;
    report_.outcome = hit;
    report_.savedMicroseconds = microseconds - std::min(microseconds, elapsedMicroseconds());
    const int exitCode = printStreams(result.out, result.err, 0);
    return !settings_.verify || verify({0, result}) ? exitCode : failureStatus;
  }

  Expected<Execution> execute() {
    const std::vector<Edit> edits = findEdits(space_.store, lookup_);
    const auto findBackend = [&](const BackendInput& input, ArrayRef<ProgramFile> compiler) {
      return findBackendResult(space_, input, compiler);
    };
    Task task{command_, *plan_, givenArguments_, space_.digests, edits};
    const auto whileWaiting = [&](ArrayRef<ProgramFile> compiler) {
      identify(compiler);
      prepareToRecord(space_, lookup_.newestFacts);
    };
    task.whileWaiting = whileWaiting;
    if (!settings_.recache)
      task.findBackendResult = findBackend;
    for (Executor* executor : {&executors_.embedded, &executors_.outside}) {
      CAIRN_ASSIGN(std::optional<Execution> execution, executor->run(task));
      if (execution)
        return std::move(*execution);
    }
    return bypassError(BypassReason::UnknownCompiler, command_.program);
  }

  /// Clang's libraries are hundreds of megabytes. In a new store, one job hashes them for all.
  void identify(ArrayRef<ProgramFile> compiler) {
    const ActionKey key{Digest::of("identify the compiler")};
    const std::optional<Fd> claim = claimWork(settings_.folder, key);
    if (!claim)
      return awaitBackground(settings_.folder, key);
    Batch learnt;
    FileDigests digests(space_.store, learnt);
    for (const ProgramFile& file : compiler)
      llvm::consumeError(digests.of(file.path, file.status).takeError());
    if (!learnt.empty())
      llvm::consumeError(space_.store.commit(learnt));
  }

  Expected<int> compile() {
    CAIRN_ASSIGN(Execution execution, execute());
    if (showsInode(*plan_, execution))
      return bypassError(BypassReason::UntrackedInput, "an OpenMP target region");
    if (Error error = applyExecution(execution)) {
      const Bypass bypass = toBypass(std::move(error), BypassReason::OutputError);
      return bypassError(bypass.reason, bypass.detail);
    }
    const int exitCode = printStreams(execution.out, execution.err, execution.exitCode);
    report_.key = keys_.quick;
    report_.outcome =
        MissReport{command_, lookup_.changes, settings_.recache, exitCode, execution.reuse};
    report_.savedMicroseconds = execution.reuse.savedMicroseconds;
    if (settings_.verify && !execution.applied && !execution.spoiled &&
        !verify(Delivery::of(execution)))
      return failureStatus;
    if (exitCode != 0)
      llvm::consumeError(commit());
    else if (Error error =
                 keepInBackground(execution) ? Error::success() : keep(std::move(execution)))
      report_.outcome = toBypass(std::move(error), BypassReason::StoreError);
    return exitCode;
  }

  bool keepInBackground(Execution& execution) {
    if (execution.reuse.checkpoint != CheckpointUse::Resumed || execution.spoiled ||
        llvm::errorToBool(recordSources(space_, *execution.includeTree)) ||
        !runInBackground(settings_.folder, keys_.quick,
                         [&] { llvm::consumeError(keep(std::move(execution))); }))
      return false;
    const StoredResult result = Delivery::of(execution).result;
    report_.result = objectId(toObject(result).bytes, referencesOf(result));
    return true;
  }

  Error keep(Execution execution) {
    const uint64_t microseconds = elapsedMicroseconds() + execution.reuse.savedMicroseconds;
    Expected<JobEntry> entry =
        recordExecution(space_, command_, *plan_, keys_, std::move(execution), microseconds);
    if (!entry) {
      space_.pending.objects.clear();
      space_.storedSources.clear();
      llvm::consumeError(commit());
      return entry.takeError();
    }
    CAIRN_TRY(commit());
    noteStored(*entry);
    return Error::success();
  }

  /// Runs the plain compiler too. If it disagrees, says so and stores its result instead.
  bool verify(const Delivery& ours) {
    if ((!plan_ && llvm::errorToBool(plan())) || !plan_->repeatable)
      return true;
    auto plain =
        orNothing(executors_.outside.run({command_, *plan_, givenArguments_, space_.digests}))
            .value_or(std::nullopt);
    const auto difference =
        plain && !plain->spoiled ? findDifference(ours, Delivery::of(*plain)) : std::nullopt;
    if (!difference)
      return true;
    printError("cairn: verification failed: " + *difference + " differs from what " +
               command_.program + " gives for " + plan_->source +
               "\ncairn: the compiler's own files are in place; please report this\n");
    if (plain->exitCode == 0)
      llvm::consumeError(keep(std::move(*plain)));
    return false;
  }

  Error commit() {
    if (space_.pending.empty())
      return Error::success();
    CAIRN_TRY(space_.store.commit(std::exchange(space_.pending, {})));
    llvm::consumeError(space_.store.trim());
    return Error::success();
  }

  void noteStored(const JobEntry& entry) {
    report_.record = entry.record;
    report_.result = entry.result;
  }

  uint64_t elapsedMicroseconds() const { return microsecondsSince(report_.time); }

  Workspace space_;
  Command command_;
  ArrayRef<std::string> givenArguments_;
  const Settings& settings_;
  const Executors& executors_;
  JobReport& report_;
  JobKeys keys_;
  QuickLookup lookup_;
  std::optional<CompilePlan> plan_;
};

Expected<int> tryJob(const std::string& program, ArrayRef<std::string> arguments,
                     const Settings& settings, const Executors& executors, JobReport& report) {
  if (settings.folder.empty())
    return bypassError(BypassReason::BadSetting, settings.problem.value_or(""));
  auto store = Store::open(settings.folder, settings.maxSize);
  if (!store)
    return bypassError(BypassReason::StoreError, llvm::toString(store.takeError()));
  if (settings.problem)
    return bypassError(BypassReason::BadSetting, *settings.problem);
  CAIRN_ASSIGN(Command command, captureCommand(program, arguments));
  return Job(**store, std::move(command), arguments, settings, executors, report).run();
}

void publish(const JobReport& report, ArrayRef<std::string> arguments, const Settings& settings) {
  if (!settings.folder.empty()) {
    llvm::consumeError(Counters::add(settings.folder, report));
    llvm::consumeError(appendToHistory(settings.folder, settings.maxSize, report));
  }
  if (settings.remarks)
    printError(formatRemark(report));
  if (!settings.log.empty())
    llvm::consumeError(
        appendToFile(settings.log, formatLogLine(report, arguments), 0666).takeError());
}

} // namespace

std::optional<int> runJob(const std::string& program, ArrayRef<std::string> arguments,
                          const Settings& settings, const Executors& executors) {
  JobReport report{.time = currentFileTime()};
  surviveFileSizeLimit();
  Expected<int> status = tryJob(program, arguments, settings, executors, report);
  const std::optional<int> exitCode = status ? std::optional(*status) : std::nullopt;
  if (!status)
    report.outcome = toBypass(status.takeError(), BypassReason::WorkerError);
  if (llvm::SmallString<256> directory;
      report.output.empty() && !llvm::sys::fs::current_path(directory))
    report.output = canonicalOutput(directory, mainOutputOf(arguments));
  report.microseconds = microsecondsSince(report.time);
  publish(report, arguments, settings);
  return exitCode;
}

} // namespace cairn
