#include "job/explain.h"

#include <gmock/gmock.h>

namespace cairn {
namespace {

using testing::ElementsAre;

TEST(Explain, NamesEachPartOfACommandThatDiffers) {
  const Command before{"/bin/cc", {"cc", "-O1", "-g", "-g"}, "/one", {"CPATH=a"}};
  const Command after{"/opt/cc", {"cc", "-O2", "-g"}, "/two", {}};
  EXPECT_THAT(describeDifferences(before, after),
              ElementsAre("the program was /bin/cc and is now /opt/cc",
                          "the directory was /one and is now /two", "arguments removed: -O1 -g",
                          "arguments added: -O2", "variables removed: CPATH=a"));
}

TEST(Explain, NamesAChangeOfOrderOrOfAResponseFile) {
  const Command before{.arguments = {"cc", "-Ia", "-Ib"}};
  EXPECT_THAT(describeDifferences(before, {.arguments = {"cc", "-Ib", "-Ia"}}),
              ElementsAre("the arguments are in another order"));
  EXPECT_THAT(
      describeDifferences(before, {.arguments = before.arguments, .responseFiles = Digest::of("")}),
      ElementsAre("a response file changed"));
}

} // namespace
} // namespace cairn
