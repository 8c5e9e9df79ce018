#include "jit/board_memory.h"

#include <gtest/gtest.h>

#include <random>

namespace cairn::jit {
namespace {

using runtime::Range;

TEST(Arena, NeverHandsOutAnAddressTwiceAndLosesNone) {
  constexpr Range area{0x1000, 0x9000};
  Arena arena(area);
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::vector<Range> taken;
  for (int step = 0; step < 5000; ++step) {
    const uint64_t size = 1 + random() % 900, alignment = uint64_t{1} << (random() % 8);
    if (const auto range =
            random() % 3 != 0 ? orNothing(arena.take(size, alignment)) : std::nullopt) {
      ASSERT_EQ(range->size(), size);
      ASSERT_EQ(range->start % alignment, 0U);
      ASSERT_TRUE(area.start <= range->start && range->end <= area.end);
      for (const Range& other : taken)
        ASSERT_TRUE(other.end <= range->start || range->end <= other.start);
      taken.push_back(*range);
    } else if (!taken.empty()) {
      std::swap(taken[random() % taken.size()], taken.back());
      arena.giveBack(taken.back());
      taken.pop_back();
    }
  }
  for (const Range& range : taken)
    arena.giveBack(range);
  EXPECT_TRUE(orNothing(arena.take(area.size(), 1)));
  EXPECT_FALSE(orNothing(arena.take(1, 1)));
}

} // namespace
} // namespace cairn::jit
