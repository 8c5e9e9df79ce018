#include "recipe/respell.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace cairn {
namespace {

Command commandOf(StringRef line) {
  Command command{.program = "cc"};
  for (const StringRef word : llvm::split(line, ' '))
    command.arguments.push_back(word.str());
  return command;
}

std::string lineOf(Expected<Command> command) {
  return command ? llvm::join(command->arguments, " ") : llvm::toString(command.takeError());
}

TEST(BareCompile, WritesNothingOfTheBuild) {
  EXPECT_EQ(lineOf(bareCompile(commandOf("cc -MD -MT a.o -MF a.d -Wp,-MMD,b.d -Wp,-DX -I inc "
                                         "-flto=thin -gsplit-dwarf -oa.o -c a.c"))),
            "cc -Wp,-DX -I inc -c a.c");
}

TEST(BareCompile, ReadsTheHeaderBehindAPrecompiledOne) {
  EXPECT_EQ(lineOf(bareCompile(commandOf("cc -Xclang -include-pch -Xclang p.pch -Xclang -include "
                                         "-Xclang p.h -c a.c"))),
            "cc -Xclang -include -Xclang p.h -c a.c");
  EXPECT_EQ(lineOf(bareCompile(commandOf("cc -Xclang -include-pch -Xclang p.pch -c a.c"))),
            "cc -Xclang -include-pch -Xclang p.pch -c a.c");
}

TEST(BareLink, ReplacesInputsHoweverTheyAreNamed) {
  const Recipe recipe{
      commandOf("cc ./a.o -Wl,-Map,m,--whole-archive,x.a -l b -l:c.a -lm -Wl,-Map=m -o p")};
  EXPECT_EQ(
      lineOf(bareLink(recipe,
                      {{"a.o", {"1", "2"}}, {"x.a", {"3"}}, {"d/libb.a", {"4"}}, {"c.a", {"5"}}})),
      "cc 1 2 -Xlinker --whole-archive -Xlinker 3 4 5 -lm");
}

TEST(BareLink, RefusesAnInputThatItCannotReplace) {
  EXPECT_THAT(lineOf(bareLink({commandOf("cc -T script")}, {{"a.o", {"1"}}})),
              testing::HasSubstr("does not name it"));
}

} // namespace
} // namespace cairn
