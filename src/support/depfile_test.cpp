#include "support/depfile.h"
#include "support/process.h"
#include "support/testing.h"

#include <gmock/gmock.h>

#include <random>

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Depfile, JoinsLinesAndRules) {
  EXPECT_THAT(must(prerequisitesIn("a.h \\\n a.cc: x\\\n y \\\r\n z\r\n\n# note\nx:\nb : c:d e#f")),
              ElementsAre("x", "y", "z", "c:d", "e#f"));
  EXPECT_THAT(must(prerequisitesIn("")), IsEmpty());
}

TEST(Depfile, RefusesALineThatIsNoRule) {
  EXPECT_THAT(failureOf(prerequisitesIn("a: b\nc d\n")), HasSubstr("no ':' follows 'd'"));
}

class RandomDepfile : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Seeds, RandomDepfile, testing::Values(1, 2));

TEST_P(RandomDepfile, ReadsTheNamesThatGccWrites) {
  const ScratchFolder scratch;
  std::mt19937 random(GetParam());
  std::vector<std::string> names{scratch.path("a.c")};
  std::string source;
  for (int count = 0; count < 200; ++count) {
    std::string name = std::to_string(count);
    constexpr std::array parts{"a", " ", "$", "#", "\\ ", "\\a", "%"};
    for (int length = 0; length < 5; ++length)
      name += parts[random() % parts.size()];
    names.push_back(scratch.put(name + ".h", ""));
    source += "#include \"" + names.back() + "\"\n";
  }
  scratch.put("a.c", source);
  const CapturedRun run =
      must(runCaptured({findProgram("gcc").value(), {"gcc", "-MM", "-MP", scratch.path("a.c")}}));
  EXPECT_EQ(must(prerequisitesIn(run.out)), names);
}

TEST_P(RandomDepfile, EndsOnAnyText) {
  std::mt19937 random(GetParam());
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (size_t length = random() % 12; length > 0; --length)
      text += "a \t\r\n\\:#$"[random() % 9];
    for (const std::string& name :
         orNothing(prerequisitesIn(text)).value_or(std::vector<std::string>()))
      ASSERT_FALSE(name.empty()) << text;
  }
}

} // namespace
} // namespace cairn
