#include "objcodec/string_table.h"

#include "support/bytes.h"
#include "support/digest.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace cairn::objcodec {
namespace {

enum Way : uint8_t { Next, Expected, Hashed };
/// Bounds the search in a bucket, whatever the table holds.
constexpr uint64_t maxRank = 24;

} // namespace

StringTable::StringTable(StringRef bytes) : bytes_(bytes) {
  starts_.reserve(bytes.size() / 32 + 1);
  size_t start = 0;
  do {
    starts_.push_back(start);
    start = bytes.find('\0', start) + 1;
  } while (start != 0 && start < bytes.size());
}

void StringTable::hashStrings() {
  const size_t count = starts_.size();
  hashes_.resize(count);
  sameBucket_.resize(count);
  buckets_.assign(std::min<size_t>(std::bit_ceil(count), 1 << 16), none);
  size_t end = bytes_.size();
  for (size_t ordinal = count; ordinal-- > 0; end = starts_[ordinal]) {
    hashes_[ordinal] = checksum(bytes_.slice(starts_[ordinal], end));
    sameBucket_[ordinal] =
        std::exchange(buckets_[hashes_[ordinal] & (buckets_.size() - 1)], ordinal);
  }
}

uint32_t StringTable::firstInBucket(uint16_t hash) {
  return buckets_[hash & (buckets_.size() - 1)];
}

void StringTable::write(uint64_t offset, uint32_t& expected, Writers& columns) {
  const bool isNext = next_ < starts_.size() && starts_[next_] == offset;
  const uint32_t ordinal =
      isNext ? next_ : llvm::upper_bound(starts_, offset) - starts_.begin() - 1;
  const uint64_t skip = offset - starts_[ordinal];
  Writer& modes = columns[Column::NameModes];
  const auto writeWay = [&](uint64_t way) { modes.number(2 * way + (skip != 0 ? 1 : 0)); };
  const auto writeOrdinal = [&] {
    writeWay(Hashed + maxRank);
    modes.number(ordinal);
    next_ = ordinal + 1;
  };
  if (ordinal == next_) {
    writeWay(Next);
    ++next_;
  } else if (ordinal == expected) {
    writeWay(Expected);
  } else if (ordinal == expected + 1 && ordinal > next_) {
    writeOrdinal(); // A run that starts in the middle of the table.
  } else {
    if (hashes_.empty())
      hashStrings();
    const uint16_t hash = hashes_[ordinal];
    uint64_t rank = 0, steps = 0;
    for (uint32_t other = firstInBucket(hash); other != ordinal && ++steps < maxRank;
         other = sameBucket_[other])
      rank += hashes_[other] == hash ? 1 : 0;
    if (steps < maxRank) {
      writeWay(Hashed + rank);
      columns[Column::NameHashes].bytes(bytesOf(hash));
    } else {
      writeOrdinal();
    }
  }
  if (skip != 0)
    modes.number(skip);
  expected = ordinal;
}

uint64_t StringTable::readUnusual(uint64_t mode, uint32_t& expected, Readers& columns) {
  Reader& modes = columns[Column::NameModes];
  const uint64_t way = mode / 2;
  if (way == Next) {
    expected = next_++;
  } else if (way >= Hashed + maxRank) {
    expected = modes.number();
    next_ = expected + 1;
  } else if (way != Expected) {
    if (hashes_.empty())
      hashStrings();
    const uint16_t hash = columns[Column::NameHashes].fixed(2);
    uint64_t rank = way - Hashed, steps = 0;
    expected = firstInBucket(hash);
    while (expected != none && (hashes_[expected] != hash || rank-- > 0))
      expected = ++steps < maxRank ? sameBucket_[expected] : none;
  }
  if (expected >= starts_.size()) {
    modes.fail();
    return 0;
  }
  return starts_[expected] + (mode % 2 != 0 ? modes.number() : 0);
}

} // namespace cairn::objcodec
