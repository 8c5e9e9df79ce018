#include "job/stored_checksums.h"

#include <llvm/ADT/StringExtras.h>

namespace cairn {
namespace {

constexpr size_t sumSize = 16;
/// Searches of the whole output, before it is taken to have no line table.
constexpr size_t maxSearches = 3;
/// What an entry of the line table's list of files takes at most.
constexpr size_t entrySize = 32;

} // namespace

StoredChecksums locateChecksums(ArrayRef<std::string> checksums, StringRef output) {
  const size_t reach = checksums.size() * entrySize;
  StoredChecksums stored;
  size_t last = 0;
  for (const std::string& hex : checksums) {
    std::string sum = llvm::fromHex(hex);
    size_t place = StringRef::npos;
    if (last != 0)
      place = output.take_front(last + reach).find(sum, last - std::min(last, reach));
    else if (stored.size() < maxSearches)
      place = output.find(sum);
    if (place == StringRef::npos || sum.size() != sumSize)
      stored.emplace_back(std::move(sum));
    else
      stored.emplace_back(static_cast<int64_t>(place - std::exchange(last, place)));
  }
  return stored;
}

std::vector<std::string> restoreChecksums(const StoredChecksums& stored, StringRef output) {
  std::vector<std::string> checksums;
  checksums.reserve(stored.size());
  size_t place = 0;
  for (const auto& each : stored) {
    const int64_t* const step = std::get_if<int64_t>(&each);
    const StringRef sum = step != nullptr ? output.substr(place += *step, sumSize)
                                          : StringRef(std::get<std::string>(each));
    checksums.push_back(llvm::toHex(sum, /*LowerCase=*/true));
  }
  return checksums;
}

} // namespace cairn
