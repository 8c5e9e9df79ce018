// When to give up on a transfer. No fixed time suits both a dead server and a large value on a slow
// link, so each byte that moves earns more time; and a pause as long as the patience ends it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace cairn {

constexpr std::chrono::nanoseconds timeToMove(uint64_t bytes, uint64_t bytesPerSecond) {
  return std::chrono::microseconds(bytes * 1'000'000 / bytesPerSecond);
}

class Pace {
public:
  using Clock = std::chrono::steady_clock;

  explicit Pace(uint64_t leastBytesPerSecond) : leastRate_(leastBytesPerSecond) {}

  /// `bytes` have moved in all.
  void advance(uint64_t bytes) {
    if (bytes > bytes_) {
      bytes_ = bytes;
      movedAt_ = Clock::now();
    }
  }

  /// Zero once it is time to give up.
  std::chrono::milliseconds timeLeft(Clock::duration patience) const {
    const auto deadline =
        std::min(movedAt_, startedAt_ + timeToMove(bytes_, leastRate_)) + patience;
    return std::chrono::ceil<std::chrono::milliseconds>(
        std::max(deadline - Clock::now(), Clock::duration(0)));
  }

  /// Whether it began to move, and then stopped.
  bool hasBrokenOff(Clock::duration patience) const {
    return bytes_ != 0 && Clock::now() - movedAt_ >= patience / 2;
  }

private:
  uint64_t leastRate_;
  uint64_t bytes_ = 0;
  Clock::time_point startedAt_ = Clock::now();
  Clock::time_point movedAt_ = startedAt_;
};

} // namespace cairn
