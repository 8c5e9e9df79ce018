#include "cli/maintain.h"

#include "cli/inspect.h"
#include "cli/installation.h"
#include "job/claim.h"
#include "job/schema.h"
#include "remote/courier_control.h"
#include "server/control.h"
#include "server/embedded_executor.h"
#include "support/units.h"

#include <llvm/Support/FormatVariadic.h>

namespace cairn {
namespace {

using llvm::formatv;
using llvm::outs;

Expected<ReplayRequest> loadReplay(Store& store, const JobRecord& record) {
  auto tree = record.includeTree ? load<IncludeTree>(store, *record.includeTree) : std::nullopt;
  if (!tree)
    return makeError("the store has no sources for this job; only the embedded clang keeps them");
  ReplayRequest request{record.command.directory, record.command.mode, std::move(*tree)};
  for (const IncludeTree::Input& input : request.tree.inputs) {
    CAIRN_ASSIGN(request.contents.emplace_back(),
                 input.content ? loadContent(store, *input.content) : std::string());
  }
  return request;
}

Error checkOutput(const Settings& settings, Store& store, StringRef output) {
  CAIRN_ASSIGN(const ObjectId id, findJobOf(settings, store, output));
  const auto record = load<JobRecord>(store, id);
  const auto result = record ? load<StoredResult>(store, record->result) : std::nullopt;
  if (!result || result->outputs.empty())
    return makeError("the store no longer has the job that made " + output);
  CAIRN_ASSIGN(ReplayRequest request, loadReplay(store, *record));
  CAIRN_ASSIGN(const Execution again, replayInWorker(findWorkerPaths(), std::move(request)));
  const ObjectId& stored = result->outputs.front().content;
  if (again.exitCode != 0 || again.outputs.empty() ||
      objectId(again.outputs.front().bytes) != stored)
    return makeError(output + ": compiling it again from the store gives another result\n" +
                     again.err);
  outs() << output << ": compiled again from the store alone, to the same bytes, " << toUrl(stored)
         << "\n";
  return Error::success();
}

} // namespace

Error collectGarbage(const Settings& settings) {
  CAIRN_ASSIGN(const auto store, Store::open(settings.folder, settings.maxSize));
  CAIRN_ASSIGN(const CollectReport report, store->collect());
  CAIRN_ASSIGN(const StoreUsage usage, store->usage());
  outs() << formatv("Evicted {0} entries and freed {1}. The store holds {2}.\n",
                    report.evictedEntries, formatSize(report.freedBytes),
                    formatSize(usage.totalBytes));
  return Error::success();
}

Error check(const Settings& settings, StringRef output) {
  CAIRN_ASSIGN(const auto store, Store::open(settings.folder, settings.maxSize));
  if (!output.empty())
    return checkOutput(settings, *store, output);
  CAIRN_ASSIGN(const CheckReport report, store->check());
  outs() << formatv("{0} records are sound.\n", report.soundRecords);
  if (report.damagedRecords != 0 || report.droppedEntries != 0)
    outs() << formatv("Repaired: dropped {0} damaged records and {1} entries that needed them.\n",
                      report.damagedRecords, report.droppedEntries);
  return Error::success();
}

Error clear(const Settings& settings) {
  stopServers(settings.folder);
  CAIRN_ASSIGN(const auto store, Store::open(settings.folder, settings.maxSize));
  CAIRN_TRY(store->clear());
  outs() << "Emptied the store in " << settings.folder << ".\n";
  return Error::success();
}

Error printConfig(const Settings&) {
  const SettingsListing listing = listSettings();
  for (const auto& [key, value, source] : listing.rows)
    outs() << formatv("{0,-8} = {1,-12} ({2})\n", key, value.empty() ? "none" : value, source);
  if (!listing.file.empty())
    outs() << "\nConfig file: " << listing.file << (statPath(listing.file) ? "\n" : " (absent)\n");
  for (const std::string& key : listing.unknownKeys)
    llvm::errs() << "cairn: " << listing.file << ": '" << key
                 << "' is not a setting, and is ignored\n";
  return Error::success();
}

Error printServerStatus(const Settings& settings) {
  const std::vector<ServerStatus> servers = queryServers(settings.folder);
  if (servers.empty()) {
    outs() << "The server is not running.\n";
    warnOfUnfitWorker();
  }
  for (const ServerStatus& server : servers)
    outs() << formatv(
        "The server is running.\npid: {0}\njobs: {1}\ncheckpoints: {2}\nmemory: {3} of {4}\n",
        server.pid, server.jobs, server.checkpoints, formatSize(server.memoryBytes),
        formatSize(server.memoryBudget));
  for (const CourierStatus& courier : queryCouriers(settings.folder))
    outs() << formatv("The courier is running as process {0}, with {1} to upload.\n", courier.pid,
                      formatSize(courier.queuedBytes));
  return Error::success();
}

Error stopServer(const Settings& settings) {
  // A large program is handed to the courier only once its link's child has stored it.
  awaitBackground(settings.folder, std::nullopt, std::chrono::minutes(1));
  const size_t stopped = stopServers(settings.folder) + stopCouriers(settings.folder);
  outs() << (stopped == 0 ? "The server is not running.\n" : "Stopped the server.\n");
  return Error::success();
}

} // namespace cairn
