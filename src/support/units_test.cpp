#include "support/testing.h"
#include "support/units.h"

namespace cairn {
namespace {

using namespace std::chrono_literals;

TEST(Units, ReadsSizes) {
  EXPECT_EQ(must(parseSize("1500")), 1500U);
  EXPECT_EQ(must(parseSize("5G")), 5'000'000'000U);
  EXPECT_EQ(must(parseSize(" 1.5 mb\r")), 1'500'000U);
  EXPECT_EQ(must(parseSize("2KiB")), 2048U);
  EXPECT_EQ(must(parseSize("0")), 0U);
}

TEST(Units, NamesWhatIsNotASize) {
  for (const char* text : {"", "G", "-1", "5X", "1.2.3M", "5GG", "1e3", "99999999999T"})
    EXPECT_EQ(failureOf(parseSize(text)),
              "'" + std::string(text) + "' is not a size; write it like 500M or 5G");
}

TEST(Units, Formats) {
  EXPECT_EQ(formatSize(999), "999 B");
  EXPECT_EQ(formatSize(999'999), "1.0 MB");
  EXPECT_EQ(formatSize(5'000'000'000), "5.0 GB");
  EXPECT_EQ(formatDuration(35ms), "35 ms");
  EXPECT_EQ(formatDuration(4200ms), "4.2 s");
  EXPECT_EQ(formatDuration(725s), "12 min 5 s");
  EXPECT_EQ(formatDuration(200min), "3 h 20 min");
}

} // namespace
} // namespace cairn
