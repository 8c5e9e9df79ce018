#include "tune/profile.h"

#include "support/file.h"

#include <llvm/ProfileData/InstrProfReader.h>
#include <llvm/ProfileData/InstrProfWriter.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <cmath>
#include <map>

namespace cairn::tune {
namespace {

/// Of all counts, the share that may fall elsewhere; and of the counters that ran, the share that
/// may be new.
constexpr double tolerance = 0.02;

/// In the order of the functions' names.
std::vector<double> countersOf(StringRef profile) {
  const auto reader = orNothing(
      llvm::IndexedInstrProfReader::create(llvm::MemoryBuffer::getMemBufferCopy(profile)));
  if (!reader)
    return {};
  std::map<std::string, std::vector<uint64_t>> byName;
  for (const llvm::NamedInstrProfRecord& record : **reader)
    byName[record.Name.str()] = record.Counts;
  std::vector<double> all;
  for (const auto& [name, counts] : byName)
    all.insert(all.end(), counts.begin(), counts.end());
  return all;
}

} // namespace

Expected<std::optional<std::string>> mergeProfiles(const std::string& folder) {
  CAIRN_ASSIGN(const std::vector<std::string> names, listFolder(folder));
  llvm::InstrProfWriter writer;
  bool hasCounts = false;
  for (const std::string& name : names) {
    CAIRN_ASSIGN(const std::string raw, readFile((Twine(folder) + "/" + name).str()));
    if (raw.empty())
      continue;
    CAIRN_ASSIGN(const auto reader,
                 llvm::InstrProfReader::create(llvm::MemoryBuffer::getMemBufferCopy(raw)));
    CAIRN_TRY(writer.mergeProfileKind(reader->getProfileKind()));
    for (llvm::NamedInstrProfRecord& record : *reader) {
      hasCounts |= llvm::any_of(record.Counts, [](uint64_t count) { return count != 0; });
      writer.addRecord(std::move(record), llvm::consumeError);
    }
    if (reader->hasError())
      return reader->getError();
  }
  if (!hasCounts)
    return std::nullopt;
  return writer.writeBuffer()->getBuffer().str();
}

bool areAlike(StringRef earlier, StringRef later) {
  const std::vector<double> before = countersOf(earlier);
  const std::vector<double> after = countersOf(later);
  if (before.empty() || before.size() != after.size())
    return false;
  double total = 0;
  double moved = 0;
  double reached = 0;
  double newlyReached = 0;
  for (const auto [was, is] : llvm::zip(before, after)) {
    total += was + is;
    moved += std::abs(was - is);
    reached += is > 0 ? 1 : 0;
    newlyReached += is > 0 && was == 0 ? 1 : 0;
  }
  return moved <= tolerance * total && newlyReached <= tolerance * reached;
}

} // namespace cairn::tune
