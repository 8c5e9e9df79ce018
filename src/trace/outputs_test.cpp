#include "trace/testing.h"

#include <thread>

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

class Outputs : public TracedCompile {};

struct OutputCase {
  Words words;
  Words outputs;
};

class OutputsOfEach : public TracedCompile, public testing::WithParamInterface<OutputCase> {};
INSTANTIATE_TEST_SUITE_P(
    , OutputsOfEach,
    testing::Values(
        OutputCase{{"gcc", "-pipe", "-MD", "-c", "a.c"}, {"a.o", "a.d"}},
        OutputCase{{"gcc", "-S", "a.c"}, {"a.s"}},
        OutputCase{{"gcc", "-g", "-gsplit-dwarf", "-c", "a.c"}, {"a.o", "a.dwo"}},
        OutputCase{{"gcc", "--coverage", "-frandom-seed=1", "-c", "a.c"}, {"a.o", "a.gcno"}},
        OutputCase{{"gcc", "-Wa,--MD,as.d", "-c", "a.c"}, {"a.o", "as.d"}},
        OutputCase{{"clang-14", "-g", "-gsplit-dwarf", "-MD", "-c", "a.c"},
                   {"a.o", "a.dwo", "a.d"}},
        OutputCase{{"clang-14", "-S", "a.c"}, {"a.s"}},
        OutputCase{{"clang-22", "-fno-integrated-as", "-MD", "-c", "a.c"}, {"a.o", "a.d"}},
        OutputCase{{"clang-22", "-MD", "-c", "b.S"}, {"b.o", "b.d"}}));

TEST_P(OutputsOfEach, AreFoundWithTheModeThatTheToolUses) {
  put("a.c", "int f(void) { return 1; }\n");
  put("b.S", "nop\n");
  const Execution execution = clean(GetParam().words);
  EXPECT_TRUE(execution.applied);
  Words paths;
  for (const OutputFile& output : execution.outputs) {
    paths.push_back(output.path);
    EXPECT_EQ(output.bytes, must(readFile(output.path)));
    put(output.path, "old");
    std::filesystem::create_hard_link(output.path, output.path + ".link");
  }
  EXPECT_THAT(paths, UnorderedElementsAreArray(GetParam().outputs));

  const Execution overOld = clean(GetParam().words);
  EXPECT_EQ(overOld.facts, execution.facts);
  for (const Execution* run : {&execution, &overOld})
    for (const OutputFile& output : run->outputs)
      EXPECT_EQ(output.mode != WriteMode::InPlace, must(readFile(output.path + ".link")) == "old")
          << output.path;
}

TEST_F(Outputs, AFailedCompileIsThePlainOne) {
  put("a.c", "int f(void) { return missing; }\n");
  for (const char* compiler : {"gcc", "clang-14"}) {
    const Words words{compiler, "-S", "a.c"};
    const CapturedRun expected = plain(words);
    put("a.s", "old");
    const Execution execution = trace(words);
    EXPECT_EQ(execution.exitCode, expected.status.code());
    EXPECT_EQ(execution.err, expected.err);
    EXPECT_THAT(execution.outputs, IsEmpty());
    EXPECT_THAT(execution.removed, ElementsAre("a.s"));
  }
}

TEST_F(Outputs, WhatCannotBeReplayedSpoils) {
  put("a.c", "int f(void) { return 1; }\n");
  EXPECT_EQ(reasonFor({"gcc", "-time=times", "-c", "a.c"}), "special_output"); // It appends.
  EXPECT_EQ(reasonFor({"gcc", "-MD", "-MF", "/dev/stdout", "-c", "a.c"}), "special_output");
  EXPECT_EQ(reasonFor({"gcc", "-MD", "-MF", "none/a.d", "-c", "a.c"}), "output_error");
  put("n.h", "");
  EXPECT_EQ(reasonFor({"gcc", "-include", "n.h", "-MD", "-MF", "n.h", "-c", "a.c"}),
            "input_changed");
}

TEST_F(Outputs, AWriteByAnotherJobSpoils) {
  // The assembler waits at the pipe, after cc1 has finished the dependency file.
  put("a.c", "__asm__(\".include \\\"pipe\\\"\");\n");
  ASSERT_EQ(::mkfifo("pipe", 0600), 0);
  const std::jthread otherJob([&] {
    const Fd pipe = must(openFile("pipe", O_WRONLY));
    put("a.d", "another job's");
  });
  const Execution execution = trace({"gcc", "-MD", "-c", "a.c"});
  ASSERT_TRUE(execution.spoiled);
  EXPECT_EQ(execution.spoiled->reason, BypassReason::OutputError);
}

} // namespace
} // namespace cairn
