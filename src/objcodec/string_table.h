// Offsets into a string table shift when a string is added, and compilers sort or hash most of
// these tables, so the offsets look random too. A reference names its string in a way that
// survives edits, and is the same in other objects:
//
//   reference = 2 * way + isInner, [hash:2], [bytes to skip]
//   way       = 0        the string after the last one that was named this way or by its ordinal
//             | 1        the string that the caller expects
//             | 2 + n    the one with this hash that has n more before it in the table
//             | 2 + maxRank, ordinal
//
// An inner reference is to the tail of a string. The hash goes to NameHashes, all else to
// NameModes.
#pragma once

#include "objcodec/columns.h"

#include <vector>

namespace cairn::objcodec {

class StringTable {
public:
  static constexpr uint32_t none = UINT32_MAX;

  explicit StringTable(StringRef bytes);

  /// Both give the string's ordinal in `expected`, for a later reference that is likely to share
  /// it. Any offset can be written.
  void write(uint64_t offset, uint32_t& expected, Writers& columns);
  uint64_t read(uint32_t& expected, Readers& columns) {
    const uint64_t mode = columns[Column::NameModes].number();
    if (mode != 0 || next_ >= starts_.size())
      return readUnusual(mode, expected, columns);
    expected = next_++;
    return starts_[expected];
  }

private:
  uint64_t readUnusual(uint64_t mode, uint32_t& expected, Readers& columns);
  /// The first string with the hash's low bits. `sameBucket_` leads to the others.
  uint32_t firstInBucket(uint16_t hash);
  void hashStrings();

  StringRef bytes_;
  std::vector<uint32_t> starts_; ///< Never empty.
  uint32_t next_ = 0;
  std::vector<uint16_t> hashes_; ///< These three are made when first needed.
  std::vector<uint32_t> buckets_;
  std::vector<uint32_t> sameBucket_;
};

} // namespace cairn::objcodec
