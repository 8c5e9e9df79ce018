#include "job/job.h"

#include "job/background.h"
#include "job/claim.h"
#include "job/keys.h"
#include "job/outputs.h"

namespace cairn {

Expected<int> Job::run() {
  keys_.content = keys_.quick = quickKey(command_);
  awaitBackground(settings().folder, keys_.quick);
  if (!settings().recache)
    lookup_ = findByQuickKey(space_, keys_.quick);
  if (lookup_.match && !llvm::errorToBool(deliver(lookup_.match->result)))
    return finishQuickHit(*lookup_.match);

  CAIRN_TRY(prepare());
  CAIRN_TRY(checkOutputPath(plan().output));
  CAIRN_ASSIGN(std::optional<Adoption> adoption, findEquivalent());
  if (adoption && !llvm::errorToBool(deliver(adoption->result)))
    return finishContentHit(std::move(*adoption));
  if (const auto inputs = mainInputs())
    if (auto sharing =
            Sharing::start(space_, settings().folder, context_.remotes, command_, plan(), *inputs))
      sharing_.emplace(std::move(*sharing));
  const uint64_t beforeSharing = elapsedMicroseconds();
  if (auto shared = sharing_ && !settings().recache ? sharing_->find() : std::nullopt)
    if (!llvm::errorToBool(applyExecution(shared->execution)))
      return finishSharedHit(std::move(*shared));
  sharingMicroseconds_ = elapsedMicroseconds() - beforeSharing;
  CAIRN_ASSIGN(Execution execution, execute());
  return finishMiss(std::move(execution));
}

Error Job::prepare() {
  CAIRN_ASSIGN(plan_, makePlan());
  context_.report.output = canonicalOutput(command_.directory, plan().output);
  return Error::success();
}

Error Job::deliver(const StoredResult& result) {
  return writeOutputs(space_.store, result.outputs);
}

int Job::finishQuickHit(const Match& match) {
  std::vector<ActionKey> used{keys_.quick, match.entry.contentKey, match.job};
  for (const StoredOutput& output : match.result.outputs)
    used.push_back(producerKey(output.content));
  space_.store.markUsed(used);
  llvm::consumeError(commit());
  if (!match.result.outputs.empty())
    context_.report.output = canonicalOutput(command_.directory, match.result.outputs.front().path);
  noteStored(match.entry);
  return finishHit({.byContentKey = false}, match.result, match.entry.microseconds);
}

int Job::finishContentHit(Adoption adoption) {
  const StoredResult result = adoption.result;
  const uint64_t microseconds = adoption.microseconds;
  if (const auto entry = orNothing(recordAdoption(space_, command_, keys_, std::move(adoption))))
    if (!llvm::errorToBool(commit()))
      noteStored(*entry);
  return finishHit({.byContentKey = true}, result, microseconds);
}

int Job::finishSharedHit(SharedResult shared) {
  const HitReport hit{.isRemote = shared.isRemote,
                      .checkout = shared.root == root() ? "" : shared.root};
  sharing_.reset(); // Whoever made the result has offered it.
  uint64_t size = 0;
  for (const OutputFile& output : shared.execution.outputs)
    size += output.bytes.size();
  // A ticket must be in place before the build goes on.
  const bool canWait = size >= worthBackground && !settings().tickets;
  // Storing hashes the outputs, unless somebody wants their ids sooner.
  StoredResult result{shared.execution.out, shared.execution.err};
  if (settings().verify || (canWait && (settings().remarks || !settings().log.empty()))) {
    result = Delivery::of(shared.execution).result;
    context_.report.result = idOf(result);
  }
  const int exitCode = finishHit(hit, result, shared.microseconds);
  shared.execution.reuse.savedMicroseconds = shared.microseconds;
  const auto store = [&] { llvm::consumeError(keep(std::move(shared.execution))); };
  if (exitCode == 0 && !(canWait && inBackground(store)))
    store();
  return exitCode;
}

int Job::finishHit(const HitReport& hit, const StoredResult& result, uint64_t microseconds) {
  JobReport& report = context_.report;
  report.key = keys_.quick;
  report.outcome = hit;
  report.savedMicroseconds = microseconds - std::min(microseconds, elapsedMicroseconds());
  const int exitCode = print(result.out, result.err, 0);
  return !settings().verify || verify({0, result}) ? exitCode : failureStatus;
}

Expected<int> Job::finishMiss(Execution execution) {
  if (Error error = applyExecution(execution))
    return bypassError(toBypass(std::move(error), BypassReason::OutputError));
  const int exitCode = print(execution.out, execution.err, execution.exitCode);
  JobReport& report = context_.report;
  report.key = keys_.quick;
  report.outcome = MissReport{lookup_.changes.empty() ? command_ : Command(),
                              lookup_.changes,
                              settings().recache,
                              exitCode,
                              execution.reuse,
                              sharing_ ? sharing_->tied() : std::nullopt};
  report.savedMicroseconds = execution.reuse.savedMicroseconds;
  if (settings().verify && !execution.applied && !execution.spoiled &&
      !verify(Delivery::of(execution)))
    return failureStatus;
  if (exitCode != 0) {
    llvm::consumeError(commit());
  } else if (Error error = keep(std::move(execution))) {
    report.outcome = toBypass(std::move(error), BypassReason::StoreError);
    report.record = report.result = std::nullopt;
  }
  return exitCode;
}

int Job::print(StringRef out, StringRef err, int exitCode) const {
  if (context_.held == nullptr)
    return printStreams(out, err, exitCode);
  context_.held->out += out;
  context_.held->err += err;
  return exitCode;
}

bool Job::inBackground(function_ref<void()> work) const {
  return settings().server && context_.held == nullptr &&
         runInBackground(settings().folder, keys_.quick, work);
}

Error Job::keep(Execution execution) {
  CAIRN_TRY(record(std::move(execution)).takeError());
  return commit();
}

Expected<JobEntry> Job::record(Execution execution) {
  const uint64_t microseconds =
      elapsedMicroseconds() - sharingMicroseconds_ + execution.reuse.savedMicroseconds;
  const PathReach reach = execution.reach;
  Expected<JobEntry> entry =
      recordExecution(space_, command_, plan(), keys_, std::move(execution), microseconds);
  if (entry) {
    noteStored(*entry);
    if (sharing_) {
      sharing_->offerLocally(*entry, reach);
      unoffered_ = {*entry, reach};
    }
  } else {
    space_.pending.objects.clear();
    space_.storedSources.clear();
    llvm::consumeError(commit());
  }
  return entry;
}

/// Runs the plain command too. If it disagrees, says so and stores its result instead.
bool Job::verify(const Delivery& ours) {
  if ((!plan_ && llvm::errorToBool(prepare())) || !plan().repeatable)
    return true;
  auto plain = orNothing(executePlainly());
  const auto difference =
      plain && !plain->spoiled ? findDifference(ours, Delivery::of(*plain)) : std::nullopt;
  if (!difference)
    return true;
  printError("cairn: verification failed: " + *difference + " differs from what " +
             command_.program + " gives for " +
             (plan().source.empty() ? plan().output : plan().source) +
             "\ncairn: its own files are in place; please report this\n");
  if (plain->exitCode == 0)
    llvm::consumeError(keep(std::move(*plain)));
  return false;
}

Error Job::commit() {
  if (space_.pending.empty())
    return Error::success();
  CAIRN_TRY(space_.store.commit(std::exchange(space_.pending, {})));
  if (const auto job = std::exchange(unoffered_, std::nullopt))
    sharing_->offerRemotely(job->first, job->second);
  trimStore(space_.store, settings());
  return Error::success();
}

void Job::noteStored(const JobEntry& entry) {
  context_.report.record = entry.record;
  context_.report.result = entry.result;
}

} // namespace cairn
