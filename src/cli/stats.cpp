#include "cli/stats.h"

#include "cli/installation.h"
#include "job/counters.h"
#include "job/wording.h"
#include "store/store.h"
#include "support/units.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace cairn {
namespace {

/// The reasons that have been counted, the commonest first.
template <class Reason> std::vector<Reason> countedReasons(const Counters& counters) {
  std::vector<Reason> reasons;
  for (size_t number = 0; number < countOf<Reason>; ++number)
    if (counters[static_cast<Reason>(number)] != 0)
      reasons.push_back(static_cast<Reason>(number));
  llvm::sort(reasons, [&](Reason a, Reason b) {
    return std::pair(counters[b], a) < std::pair(counters[a], b);
  });
  return reasons;
}

std::vector<CheckpointUse> reasonsNotToResume(const Counters& counters) {
  auto uses = countedReasons<CheckpointUse>(counters);
  llvm::erase(uses, CheckpointUse::Resumed);
  return uses;
}

std::vector<FragmentUse> reasonsNotToCut(const Counters& counters) {
  auto uses = countedReasons<FragmentUse>(counters);
  llvm::erase(uses, FragmentUse::NotAsked);
  llvm::erase(uses, FragmentUse::Assembled);
  return uses;
}

void printJson(const Counters& counters, const StoreUsage& usage, const Settings& settings) {
  llvm::json::OStream json(llvm::outs(), /*IndentSize=*/2);
  const auto printReasons = [&](StringRef key, const auto& reasons) {
    json.attributeObject(key, [&] {
      for (const auto reason : reasons)
        json.attribute(nameOf(reason), counters[reason]);
    });
  };
  json.object([&] {
    json.attribute("hits", counters[Total::Hits]);
    json.attribute("content_key_hits", counters[Total::ContentKeyHits]);
    json.attribute("misses", counters[Total::Misses]);
    json.attribute("failed_compiles", counters[Total::FailedCompiles]);
    json.attribute("checkpoint_resumes", counters[CheckpointUse::Resumed]);
    json.attribute("backends_skipped", counters[Total::BackendsSkipped]);
    json.attribute("bypasses", counters[Total::Bypasses]);
    json.attribute("remote_hits", counters[Total::RemoteHits]);
    json.attribute("prefix_compiles", counters[Total::PrefixCompiles]);
    json.attribute("prefix_fallbacks", counters[Total::PrefixFallbacks]);
    json.attribute("fragments_reused", counters[Total::FragmentsReused]);
    json.attribute("fragments_compiled", counters[Total::FragmentsCompiled]);
    json.attribute("functions_compiled", counters[Total::FunctionsCompiled]);
    json.attribute("functions_promoted", counters[Total::FunctionsPromoted]);
    json.attribute("time_saved_ms", counters[Total::SavedMicroseconds] / 1000);
    json.attribute("store_bytes", usage.totalBytes);
    json.attribute("source_bytes", usage.sourceBytes);
    json.attribute("output_bytes", usage.outputBytes);
    json.attribute("raw_output_bytes", usage.rawOutputBytes);
    json.attribute("metadata_bytes", usage.metadataBytes);
    json.attribute("index_bytes", usage.indexBytes);
    json.attribute("max_size_bytes", settings.maxSize);
    printReasons("bypass_reasons", countedReasons<BypassReason>(counters));
    printReasons("no_checkpoint_reasons", reasonsNotToResume(counters));
    printReasons("no_fragment_reasons", reasonsNotToCut(counters));
    printReasons("remote_faults", countedReasons<RemoteFault>(counters));
  });
  llvm::outs() << "\n";
}

void printRow(StringRef label, const auto& value, StringRef note = "") {
  llvm::outs() << StringRef(llvm::formatv("{0,-28}{1,12}  {2}", label, value, note).str()).rtrim()
               << "\n";
}

std::string describeSaving(const StoreUsage& usage) {
  if (usage.rawOutputBytes <= usage.outputBytes)
    return "";
  return llvm::formatv("{0:F1}x smaller than their {1} as files",
                       static_cast<double>(usage.rawOutputBytes) /
                           static_cast<double>(usage.outputBytes),
                       formatSize(usage.rawOutputBytes));
}

void printRemotes(Counters counters, const Settings& settings) {
  for (const RemoteSpec& remote : settings.remotes) {
    const RemoteStanding& standing = counters.standingOf(remote);
    const auto fault = standing.fault();
    printRow("Remote", standing.patienceLeft(remote.patience()).count() == 0 ? "resting" : "in use",
             remote.publicText() + (fault ? ", last fault: " + nameOf(*fault).str() : ""));
  }
  const auto faults = countedReasons<RemoteFault>(counters);
  if (!faults.empty())
    printRow("Remote faults", "");
  for (const RemoteFault fault : faults)
    printRow(("  " + nameOf(fault)).str(), counters[fault], describe(fault));
}

void printTable(const Counters& counters, const StoreUsage& usage, const Settings& settings) {
  const auto printIfAny = [](StringRef label, uint64_t count, StringRef note = "") {
    if (count != 0)
      printRow(label, count, note);
  };
  const uint64_t hits = counters[Total::Hits], cacheable = hits + counters[Total::Misses];
  printRow("Hits", hits,
           cacheable == 0 ? ""
                          : llvm::formatv("{0}% of hits and misses", hits * 100 / cacheable).str());
  printIfAny("  by content key", counters[Total::ContentKeyHits]);
  printIfAny("  from a remote", counters[Total::RemoteHits]);
  printRow("Misses", counters[Total::Misses]);
  printIfAny("  failed to compile", counters[Total::FailedCompiles]);
  printIfAny("  through CAIRN_PREFIX", counters[Total::PrefixCompiles]);
  printIfAny("  redone without the prefix", counters[Total::PrefixFallbacks],
             "it is missing or failed, or the compile may read files that it does not send");
  printIfAny("  skipped the back end", counters[Total::BackendsSkipped]);
  printIfAny("  resumed from a checkpoint", counters[CheckpointUse::Resumed]);
  for (const CheckpointUse use : reasonsNotToResume(counters))
    printRow(("  " + nameOf(use)).str(), counters[use], ("parsed in full: " + describe(use)).str());
  printIfAny("  assembled from fragments", counters[FragmentUse::Assembled],
             llvm::formatv("{0} functions reused, {1} compiled", counters[Total::FragmentsReused],
                           counters[Total::FragmentsCompiled])
                 .str());
  for (const FragmentUse use : reasonsNotToCut(counters))
    printRow(("  " + nameOf(use)).str(), counters[use], ("compiled whole: " + describe(use)).str());
  printRow("Bypasses", counters[Total::Bypasses]);
  for (const BypassReason reason : countedReasons<BypassReason>(counters))
    printRow(("  " + nameOf(reason)).str(), counters[reason], describe(reason));
  printIfAny(
      "Functions compiled", counters[Total::FunctionsCompiled],
      llvm::formatv("by 'cairn run'; {0} promoted as hot", counters[Total::FunctionsPromoted])
          .str());
  printRemotes(counters, settings);
  printRow("Time saved",
           formatDuration(std::chrono::microseconds(counters[Total::SavedMicroseconds])));
  printRow("Store", formatSize(usage.totalBytes),
           (settings.maxSize == 0 ? "" : "of " + formatSize(settings.maxSize) + " ") + "in " +
               settings.folder);
  printRow("  outputs", formatSize(usage.outputBytes), describeSaving(usage));
  printRow("  sources", formatSize(usage.sourceBytes));
  printRow("  metadata", formatSize(usage.metadataBytes), "facts, include trees and commands");
  printRow("  index", formatSize(usage.indexBytes));
  const uint64_t listed =
      usage.outputBytes + usage.sourceBytes + usage.metadataBytes + usage.indexBytes;
  printRow("  other", formatSize(usage.totalBytes - std::min(usage.totalBytes, listed)),
           "history, and records that wait for compaction");
}

Expected<StoreUsage> measureStore(const Settings& settings) {
  if (!statPath(settings.folder))
    return StoreUsage();
  CAIRN_ASSIGN(const auto store, Store::open(settings.folder, settings.maxSize));
  return store->usage();
}

} // namespace

Error printStats(const Settings& settings, StatsOptions options) {
  CAIRN_ASSIGN(const Counters counters, Counters::read(settings.folder));
  // The counters matter most when the store is unwell.
  StoreUsage usage;
  if (Error error = measureStore(settings).moveInto(usage))
    llvm::errs() << "cairn: " << llvm::toString(std::move(error)) << "\n";
  (options.json ? printJson : printTable)(counters, usage, settings);
  if (!options.json)
    warnOfUnfitWorker();
  return options.zero && statPath(settings.folder) ? Counters::zero(settings.folder)
                                                   : Error::success();
}

} // namespace cairn
