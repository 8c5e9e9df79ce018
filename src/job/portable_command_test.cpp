#include "job/portable_command.h"

#include <gmock/gmock.h>

namespace cairn {
namespace {

using testing::ElementsAre;

PortableCommand portable(const std::vector<std::string>& flags) {
  Command command;
  command.arguments = {"cc", "-c", "a.c", "-o", "x/a.o"};
  llvm::append_range(command.arguments, flags);
  CompilePlan plan;
  plan.output = "x/a.o";
  return llvm::cantFail(makePortable(command, plan, ""));
}

TEST(PortableCommand, NamesAFileBesideTheOutputOnlyIfAFlagAsksForIt) {
  EXPECT_THAT(portable({}).namedOutputs, ElementsAre("x/a.o"));
  EXPECT_THAT(portable({"-MMD"}).namedOutputs, ElementsAre("x/a.o", "x/a.d"));
  EXPECT_THAT(portable({"-MD", "-MF", "b.d"}).namedOutputs, ElementsAre("x/a.o", "b.d"));
  EXPECT_THAT(portable({"-gsplit-dwarf", "--coverage", "-fstack-usage"}).namedOutputs,
              ElementsAre("x/a.o", "x/a.dwo", "x/a.gcno", "x/a.su"));
}

TEST(PortableCommand, PreprocessingWritesNoDepfile) {
  EXPECT_THAT(portable({"-Wp,-MMD,a.d", "-Wp,-DA,-DB", "-MD", "-MF", "b.d"}).preprocessing,
              ElementsAre("cc", "-E", "-P", "a.c", "-Wp,-DA,-DB"));
}

} // namespace
} // namespace cairn
