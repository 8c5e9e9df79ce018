// Indexes of symbols, strings and DIEs all shift when one is inserted. Coded as the distance back
// to their last use, nearly all of them stay as they were.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace cairn::objcodec {

class UseDistances {
public:
  /// Notes a use of `index`, which must be small. Gives 0 for the first, and else how many uses
  /// back the last one was.
  uint32_t use(uint32_t index) {
    if (index >= lastUse_.size())
      lastUse_.resize(size_t{index} + 1);
    const uint32_t last = std::exchange(lastUse_[index], ++uses_);
    return last == 0 ? 0 : uses_ - last;
  }

private:
  std::vector<uint32_t> lastUse_;
  uint32_t uses_ = 0;
};

/// The decoder's side.
class UseHistory {
public:
  explicit UseHistory(size_t expected) { uses_.reserve(expected); }

  /// A distance that is out of range gives 0.
  uint32_t recall(uint64_t distance) const {
    return distance - 1 < uses_.size() ? uses_[uses_.size() - distance] : 0;
  }
  uint32_t use(uint32_t index) { return uses_.emplace_back(index); }

private:
  std::vector<uint32_t> uses_;
};

} // namespace cairn::objcodec
