#include "job/explain.h"

#include "job/schema.h"
#include "support/units.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <set>

namespace cairn {
namespace {

/// The words of `from` that `other` lacks, counting repeats.
std::vector<std::string> missingFrom(ArrayRef<std::string> other, ArrayRef<std::string> from) {
  std::multiset<StringRef> unmatched(other.begin(), other.end());
  std::vector<std::string> missing;
  for (const std::string& word : from)
    if (unmatched.extract(word).empty())
      missing.push_back(word);
  return missing;
}

void describeLists(StringRef noun, ArrayRef<std::string> before, ArrayRef<std::string> after,
                   std::vector<std::string>& lines) {
  const auto removed = missingFrom(after, before), added = missingFrom(before, after);
  if (!removed.empty())
    lines.push_back((noun + " removed: " + llvm::join(removed, " ")).str());
  if (!added.empty())
    lines.push_back((noun + " added: " + llvm::join(added, " ")).str());
  if (removed.empty() && added.empty() && before != after)
    lines.push_back(("the " + noun + " are in another order").str());
}

std::optional<Command> commandOf(Store& store, const JobReport& report) {
  if (const auto* miss = std::get_if<MissReport>(&report.outcome);
      miss != nullptr && miss->changes.empty())
    return miss->command;
  const auto record = report.record ? load<JobRecord>(store, *report.record) : std::nullopt;
  return record ? std::optional(record->command) : std::nullopt;
}

std::vector<std::string> causesOfMiss(Store& store, ArrayRef<JobReport> reports) {
  const JobReport& last = reports.back();
  const auto& miss = std::get<MissReport>(last.outcome);
  if (miss.recached)
    return {"CAIRN_RECACHE was set"};

  const auto earlier = llvm::reverse(reports.drop_back());
  const auto sameKey = [&](const JobReport& report) { return report.key == last.key; };
  std::vector<std::string> causes;
  causes.reserve(miss.changes.size());
  for (const Change& change : miss.changes)
    causes.push_back(
        (change.subject + (change.subject.empty() ? "" : " ") + describeChange(change.kind)).str());
  if (!causes.empty())
    return causes;
  if (llvm::any_of(earlier,
                   [&](const JobReport& report) { return sameKey(report) && report.result; }))
    return {"its earlier result was evicted from the store, or found damaged"};

  const auto previous =
      llvm::find_if(earlier, [](const JobReport& report) { return report.key.has_value(); });
  if (previous == earlier.end())
    return {"no earlier job for this output is on record"};
  if (sameKey(*previous))
    return {"the last run of this command failed or could not be stored"};
  for (const JobReport& report : earlier)
    if (const auto before = report.key == previous->key ? commandOf(store, report) : std::nullopt)
      return describeDifferences(*before, miss.command);
  return {"the command differs from the last one, whose record was evicted"};
}

std::string withDetail(StringRef text, StringRef detail) {
  return (text + (detail.empty() ? "" : ": ") + detail).str();
}

void describeFragments(const FragmentReport& report, std::vector<std::string>& lines) {
  if (report.use == FragmentUse::NotAsked)
    return;
  if (report.use != FragmentUse::Assembled)
    return lines.push_back("compiled whole, as " + withDetail(describe(report.use), report.detail));
  lines.push_back("reused " + std::to_string(report.reused) + " of " +
                  std::to_string(report.reused + report.compiled) + " functions");
  for (const auto& [function, cause, culprit] : report.recompiled)
    lines.push_back("compiled " + llvm::demangle(function) + ", as " +
                    withDetail(describe(cause), llvm::demangle(culprit)));
  if (!report.recompiled.empty() && report.compiled > report.recompiled.size())
    lines.push_back("and " + std::to_string(report.compiled - report.recompiled.size()) + " more");
}

void describeTie(const TiedResult& tied, std::vector<std::string>& lines) {
  lines.push_back("the checkout at " + tied.theirRoot + " has a result for the same inputs, but " +
                  withDetail(describe(tied.tie), tied.detail));
  if (tied.tie != Tie::Flag && tied.tie != Tie::Text)
    lines.push_back("to share such results, compile with -ffile-prefix-map=" + tied.ourRoot +
                    "=. here, and likewise in each checkout");
}

std::string describeHit(const HitReport& hit) {
  if (hit.isRemote || !hit.checkout.empty())
    return std::string(hit.isRemote ? "a remote store" : "the store") + " had the result" +
           (hit.checkout.empty() ? "" : " of the checkout at " + hit.checkout);
  return hit.byContentKey ? "the command differed from a stored one only in unused search folders "
                            "or output names"
                          : "the command and every input were unchanged";
}

std::vector<std::string> describeMiss(Store& store, ArrayRef<JobReport> reports) {
  const auto& miss = std::get<MissReport>(reports.back().outcome);
  std::vector<std::string> lines = causesOfMiss(store, reports);
  if (miss.tied)
    describeTie(*miss.tied, lines);
  const std::string checkpoint = withDetail(describe(miss.reuse.checkpoint), miss.reuse.detail);
  if (miss.reuse.checkpoint != CheckpointUse::OutsideCompiler)
    lines.push_back(miss.reuse.checkpoint == CheckpointUse::Resumed
                        ? checkpoint
                        : "parsed from the start, as " + checkpoint);
  if (miss.reuse.skippedBackend)
    lines.emplace_back("skipped the back end, as the IR was unchanged");
  describeFragments(miss.reuse.fragments, lines);
  if (miss.exitCode != 0)
    lines.emplace_back("the command failed, so nothing was stored");
  return lines;
}

} // namespace

std::vector<std::string> describeDifferences(const Command& before, const Command& after) {
  std::vector<std::string> lines;
  if (before.program != after.program)
    lines.push_back("the program was " + before.program + " and is now " + after.program);
  if (before.directory != after.directory)
    lines.push_back("the directory was " + before.directory + " and is now " + after.directory);
  describeLists("arguments", before.arguments, after.arguments, lines);
  describeLists("variables", before.variables, after.variables, lines);
  if (before.mode != after.mode)
    lines.emplace_back("CAIRN_MODE changed");
  if (before.prefix != after.prefix)
    lines.emplace_back("CAIRN_PREFIX changed");
  if (lines.empty() && before.responseFiles != after.responseFiles)
    lines.emplace_back("a response file changed");
  if (lines.empty())
    lines.emplace_back("another version of cairn ran the last job");
  return lines;
}

std::string explain(Store& store, ArrayRef<JobReport> reports) {
  const JobReport& last = reports.back();
  std::vector<std::string> lines;
  if (const auto* bypass = std::get_if<Bypass>(&last.outcome))
    lines = {withDetail((nameOf(bypass->reason) + ": " + describe(bypass->reason)).str(),
                        bypass->detail)};
  else if (const auto* hit = std::get_if<HitReport>(&last.outcome))
    lines = {describeHit(*hit)};
  else
    lines = describeMiss(store, reports);
  if (last.savedMicroseconds >= 1000)
    lines.push_back("saved " + formatDuration(std::chrono::microseconds(last.savedMicroseconds)));

  std::string text =
      ((last.output.empty() ? "the last job" : last.output) + ": " + last.outcomeName() + "\n")
          .str();
  for (const std::string& line : lines)
    text += "  " + line + "\n";
  return text;
}

} // namespace cairn
