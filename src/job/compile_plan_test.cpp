#include "job/bypass.h"
#include "job/compile_plan.h"
#include "support/process.h"
#include "support/testing.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Expected<CompilePlan> plan(StringRef line) {
  Command command;
  llvm::append_range(command.arguments, llvm::map_range(llvm::split(line, ' '),
                                                        [](StringRef word) { return word.str(); }));
  command.program = findProgram(command.arguments.front()).value_or("");
  return planCompile(command);
}

StringRef reasonFor(StringRef line) {
  Expected<CompilePlan> planned = plan(line);
  return planned ? "none" : nameOf(toBypass(planned.takeError(), BypassReason::WorkerError).reason);
}

TEST(CompilePlan, FindsTheSourceAmongSeparateValues) {
  const CompilePlan planned =
      must(plan("gcc -include x.c -I one -Itwo -MD -MT t.c -MF d.c -x c -c src/a.in -o b.o"));
  EXPECT_EQ(planned.family, CompilerFamily::Gcc);
  EXPECT_EQ(planned.source, "src/a.in");
  EXPECT_EQ(planned.output, "b.o");
  EXPECT_EQ(planned.depfile, "d.c");
  EXPECT_THAT(planned.searchFolders, ElementsAre(SearchFolder{SearchChain::Angled, "one"},
                                                 SearchFolder{SearchChain::Angled, "two"}));
  EXPECT_EQ(llvm::join(planned.contentArguments, " "),
            "-include x.c -MD -MT t.c -MF -x c -c src/a.in -o");
}

TEST(CompilePlan, NamesTheDefaultOutput) {
  EXPECT_EQ(must(plan("clang-22 -c src/a.b.cc")).output, "a.b.o");
  EXPECT_EQ(must(plan("clang-22 -S -emit-llvm a.c")).output, "a.ll");
  EXPECT_EQ(must(plan("clang-22 src/a.h")).output, "src/a.h.pch");
  EXPECT_EQ(must(plan("gcc -c -x c-header src/a.c")).output, "src/a.c.gch");
  EXPECT_EQ(must(plan("clang-22 --precompile src/a.cppm")).output, "a.pcm");
  EXPECT_EQ(must(plan("clang-22 -MM a.c")).output, "");
}

TEST(CompilePlan, KeepsNamesThatCanShow) {
  for (const StringRef flag : {"-MD", "--coverage", "-gsplit-dwarf", "-Wp,-MD,d"})
    EXPECT_THAT(must(plan(("clang-22 -c a.c -o b.o " + flag).str())).contentArguments,
                testing::Contains("b.o"));
  for (const StringRef flag : {"-Werror=missing-include-dirs", "-frecord-command-line", "-I-",
                               "-I -", "-target x86_64-pc-windows-msvc"})
    EXPECT_THAT(must(plan(("clang-22 -c a.c -Iinc " + flag).str())).searchFolders, IsEmpty());
}

TEST(CompilePlan, NoticesTheProcessorAndGccsSeed) {
  EXPECT_TRUE(must(plan("gcc -c a.c -mtune=native")).usesCpu);
  EXPECT_FALSE(must(plan("gcc -c a.c -DMODE=native")).usesCpu);
  EXPECT_FALSE(must(plan("gcc -c a.c -flto")).repeatable);
  EXPECT_FALSE(must(plan("gcc a.h")).repeatable);
  EXPECT_TRUE(must(plan("clang-22 -c a.c -flto")).repeatable);
}

TEST(CompilePlan, NamesWhyItHasNone) {
  EXPECT_EQ(reasonFor("clang-22 a.o -v -o a"), "link");
  EXPECT_EQ(reasonFor("clang-22 -c a.c -o"), "bad_command");
  EXPECT_EQ(reasonFor("clang-22 -c a.c -Xclang -load -Xclang p.so"), "plugin");
  EXPECT_EQ(reasonFor("clang-22 a.cppm -o a"), "link");
  EXPECT_EQ(reasonFor("clang-22 -cc1 -triple x -emit-module -x c a.modulemap -o a.pcm"), "none");
  EXPECT_EQ(reasonFor("clang-22 -cc1 -emit-obj a.c -o -"), "standard_stream");
  EXPECT_EQ(reasonFor("clang-22 -cc1 -emit-obj -ast-dump a.c -o a"), "preprocess");
  EXPECT_EQ(reasonFor("clang-22 -cc1 -version"), "no_compile");
  EXPECT_EQ(reasonFor("clang-22 a.h b.h"), "several_sources");
  EXPECT_EQ(reasonFor("gcc -c a.cc -fmodules-ts -fmodule-mapper=a.map"), "none");
  for (const StringRef mapper : {"|program", "=socket", "<3>4", "host:1"})
    EXPECT_EQ(reasonFor(("gcc -c a.cc -fmodules-ts -fmodule-mapper=" + mapper).str()), "modules");
  EXPECT_EQ(reasonFor("clang-22 -c a.c -MD -MF /dev/stdout"), "special_output");
  EXPECT_EQ(reasonFor("clang-22 -c -x c -"), "standard_stream");
  EXPECT_EQ(reasonFor("clang-cl-22 -c a.c"), "unknown_compiler");
  EXPECT_EQ(reasonFor("ls -c a.c"), "unknown_compiler");
}

class CompilePlanWords : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Seeds, CompilePlanWords, testing::Range(0, 3));

TEST_P(CompilePlanWords, OnlySearchFoldersAndOutputNamesLeaveTheKey) {
  constexpr auto words =
      std::to_array<StringRef>({"-DA=1", "-D B", "-O2", "-I =/in-sysroot", "-Wl,x,y", "-unknown",
                                "--param a=b", "-Xclang -fx", "-idirafter q", "-U C"});
  std::mt19937 random(GetParam());
  for (int round = 0; round < 100; ++round) {
    std::string kept = "-c a.c", line = "clang-22 " + kept;
    for (unsigned count = random() % 8; count > 0; --count) {
      const std::string word = " " + words[random() % words.size()].str();
      kept += word;
      line += word + (random() % 2 == 0 ? " -I folder" : "");
    }
    EXPECT_EQ(llvm::join(must(plan(line)).contentArguments, " "), kept);
  }
}

} // namespace
} // namespace cairn
