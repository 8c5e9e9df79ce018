#include "cli/inspect.h"

#include "cli/installation.h"
#include "cli/print_link.h"
#include "cli/print_objects.h"
#include "job/explain.h"
#include "job/history.h"
#include "job/producers.h"
#include "job/schema.h"
#include "job/tickets.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace cairn {
namespace {

/// With the links in its folder resolved: a build and its user may reach it by different ways.
std::string physicalPath(StringRef path) {
  const StringRef folder = llvm::sys::path::parent_path(path);
  return (realPath(folder).value_or(folder.str()) + "/" + llvm::sys::path::filename(path)).str();
}

std::vector<JobReport> reportsFor(const Settings& settings, StringRef output) {
  const std::string path = canonicalOutput(orNothing(currentDirectory()).value_or(""), output);
  const std::string physical = physicalPath(path);
  const std::string ending = ("/" + llvm::sys::path::filename(path)).str();
  llvm::StringMap<bool> isSame;
  return readHistory(settings.folder, [&](const ReportHeading& report) {
    if (!report.output.ends_with(ending))
      return false;
    const auto [place, isNew] = isSame.try_emplace(report.output);
    if (isNew)
      place->second = report.output == path || physicalPath(report.output) == physical;
    return place->second;
  });
}

/// The id of the file's bytes, or of the object that it is a ticket for.
std::optional<ObjectId> contentOf(StringRef path) {
  if (!statPath(path).value_or(FileStat()).isRegular())
    return std::nullopt;
  const auto file = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
  if (!file)
    return std::nullopt;
  const auto ticket = orNothing(Ticket::parse((*file)->getBuffer()));
  return ticket ? ticket->object : objectId((*file)->getBuffer());
}

/// A program's link record may outlive its job.
Error showOutput(const Settings& settings, Store& store, StringRef output) {
  const auto content = contentOf(output);
  const auto link = content ? findLinkRecord(store, *content, placeOf(".", output)) : std::nullopt;
  Expected<ObjectId> job = findJobOf(settings, store, output);
  Error error = job ? printJob(store, *job) : job.takeError();
  if (!link)
    return error;
  llvm::consumeError(std::move(error));
  printLinkRecord(store, *link);
  return Error::success();
}

/// Those for the output of the last miss, or else of the last job, up to that one.
std::vector<JobReport> reportsOfInterest(const Settings& settings) {
  FileTime time = 0;
  std::string output;
  bool isMiss = false;
  readHistory(settings.folder, [&](const ReportHeading& report) {
    if (report.isMiss() || !isMiss) {
      time = report.time;
      output = report.output;
      isMiss = report.isMiss();
    }
    return false;
  });
  const auto isIt = [&](const auto& report) { return report.time == time; };
  std::vector<JobReport> reports =
      output.empty() ? readHistory(settings.folder, isIt) : reportsFor(settings, output);
  while (!reports.empty() && !isIt(reports.back()))
    reports.pop_back();
  return reports;
}

} // namespace

Error explainOutput(const Settings& settings, StringRef output) {
  const std::vector<JobReport> reports =
      output.empty() ? reportsOfInterest(settings) : reportsFor(settings, output);
  if (reports.empty())
    return makeError(
        output.empty() ? "no job is on record yet; build something through cairn first"
                       : "no job for " + output +
                             " is on record; name the main output of a job that ran through cairn");
  CAIRN_ASSIGN(const auto store, Store::open(settings.folder, settings.maxSize));
  llvm::outs() << explain(*store, reports);
  if (const auto* miss = std::get_if<MissReport>(&reports.back().outcome);
      miss != nullptr && miss->reuse.checkpoint == CheckpointUse::OutsideCompiler)
    warnOfUnfitWorker();
  return Error::success();
}

Expected<ObjectId> findJobOf(const Settings& settings, Store& store, StringRef output) {
  const std::vector<JobReport> reports = reportsFor(settings, output);
  const std::optional<ObjectId> last = reports.empty() ? std::nullopt : reports.back().record;
  if (const auto content = contentOf(output)) {
    // Several jobs may have made these bytes. Prefer the one that wrote them here.
    const auto result = last ? load<StoredResult>(store, *reports.back().result) : std::nullopt;
    if (result && llvm::is_contained(referencesOf(*result), *content))
      return *last;
    if (const auto producer = findProducer(store, *content, placeOf(".", output)))
      return producer->record;
  } else if (last) {
    return *last;
  }
  return makeError("the store has no job that made " + output + "; 'cairn explain' may say why");
}

Error show(const Settings& settings, StringRef operand) {
  CAIRN_ASSIGN(const auto store, Store::open(settings.folder, settings.maxSize));
  StringRef hex = operand;
  const bool isUrl = hex.consume_front("cairn://");
  const std::optional<Digest> digest = Digest::fromHex(hex);
  if (!digest && isUrl)
    return makeError(operand + " is not an id; one has 64 hex digits after cairn://");
  if (!digest)
    return showOutput(settings, *store, operand);
  CAIRN_ASSIGN(std::optional<Object> object, store->load({*digest}));
  if (!object) {
    CAIRN_ASSIGN(object, store->find({*digest}));
  }
  if (!object)
    return makeError(operand + " is not in the store");
  printObject(*object);
  return Error::success();
}

} // namespace cairn
