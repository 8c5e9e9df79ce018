#include "trace/inputs.h"
#include "trace/testing.h"

#include <thread>

namespace cairn {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAre;

class Inputs : public TracedCompile {};
class InputsOfEach : public TracedCompile, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(, InputsOfEach, testing::Values("gcc", "g++", "clang-14", "clang-22"));

TEST_P(InputsOfEach, FreshFilesAndFailedLookUpsBecomeFacts) {
  put("first/README", "");
  put("second/n.h", "#define N 1\n");
  put("a.c", "#include <n.h>\n#define NAME <opt.h>\n#if __has_include(NAME)\n#endif\nint n = N;\n");
  const Execution execution = clean({GetParam(), "-Ifirst", "-Isecond", "-Inone", "-c", "a.c"});
  EXPECT_THAT(subjects(execution, FactKind::Absent),
              IsSupersetOf({"first/n.h", "first/opt.h", "second/opt.h", "none"}));
  EXPECT_THAT(execution.facts,
              Contains(Fact{FactKind::Content, "second/n.h", objectId("#define N 1\n").digest,
                            statPath("second/n.h")->identity}));
}

TEST_P(InputsOfEach, FactsHoldAfterwardsAndRepeat) {
  put("a.c", "#include <stdio.h>\nint n;\n");
  const Words words{GetParam(), "-g", "-gsplit-dwarf", "--coverage", "-MD", "-c", "a.c"};
  const Execution first = clean(words);
  for (const Fact& fact : first.facts) {
    if (isPathState(fact.kind))
      EXPECT_EQ(statPath(fact.subject).has_value(), fact.kind != FactKind::Absent) << fact.subject;
    else
      EXPECT_EQ(observe(fact.kind, fact.subject), fact.value) << fact.subject;
  }
  const ScopedVariable temporaries("TMPDIR", aside(""));
  const ScopedVariable path("PATH", aside("none:") + environmentValue("PATH")->str());
  EXPECT_EQ(clean(words).facts, first.facts);
}

TEST_P(InputsOfEach, OrdinaryFlagsDoNotSpoil) {
  put("a.c", "int f(int x) { return x + 1; }\n");
  for (const char* flag : {"-g3", "-flto", "-pipe", "-march=native", "-save-temps", "-O2",
                           "-fsanitize=address", "-fprofile-generate", "-fstack-usage"})
    EXPECT_EQ(reasonFor({GetParam(), flag, "-c", "a.c"}), "") << flag;
}

TEST_P(InputsOfEach, TheClockSpoils) {
  for (const char* macro : {"__DATE__", "__TIMESTAMP__", "GLUE(__TI, ME__)"}) {
    put("a.c", std::string("#define GLUE(a, b) a##b\nconst char* when = ") + macro + ";\n");
    EXPECT_EQ(reasonFor({GetParam(), "-c", "a.c"}), "clock") << macro;
  }
}

TEST_P(InputsOfEach, KernelFilesSpoil) {
  put("a.c", "#if __has_include(\"/proc/version\")\n#endif\n");
  EXPECT_EQ(reasonFor({GetParam(), "-c", "a.c"}), "untracked_input");
}

TEST_P(InputsOfEach, ResponseFilesLeaveNoFact) {
  put("a.c", "int n = N;\n");
  put("one.rsp", "-DN=1 -I.");
  put("two.rsp", "-DN=1 -I.");
  EXPECT_EQ(clean({GetParam(), "@one.rsp", "-c", "a.c"}).facts,
            clean({GetParam(), "@two.rsp", "-c", "a.c"}).facts);
}

TEST_P(InputsOfEach, TheDependencyPragmaAddsTimes) {
  put("parse.y", "grammar");
  put("a.c", "#pragma GCC dependency \"parse.y\"\n");
  EXPECT_THAT(subjects(clean({GetParam(), "-c", "a.c"}), FactKind::Timestamp),
              IsSupersetOf({testing::EndsWith("a.c"), testing::EndsWith("parse.y")}));
}

TEST_F(Inputs, AFixedDateIsStored) {
  const ScopedVariable epoch("SOURCE_DATE_EPOCH", "86400");
  put("a.c", "const char* when = __DATE__ __TIME__;\n");
  EXPECT_EQ(reasonFor({"gcc", "-c", "a.c"}), "");
  EXPECT_EQ(reasonFor({"clang-22", "-c", "a.c"}), "");
  EXPECT_EQ(reasonFor({"clang-14", "-c", "a.c"}), "clock"); // It does not know the variable.
}

TEST_F(Inputs, OnlyCopiesOfAHeaderDependOnTheirTimes) {
  put("one.h", "#pragma once\nextern int n;\n");
  put("two.h", "#pragma once\nextern int n;\n");
  put("other.h", "#pragma once\nextern int m;\n");
  put("a.c", "#include \"one.h\"\n#include \"two.h\"\n#include \"other.h\"\n");
  EXPECT_THAT(subjects(clean({"gcc", "-c", "a.c"}), FactKind::Timestamp),
              UnorderedElementsAre("one.h", "two.h"));
  EXPECT_THAT(subjects(clean({"clang-14", "-c", "a.c"}), FactKind::Timestamp), IsEmpty());
}

TEST_F(Inputs, APrecompiledHeaderIsAnInputOnceItExists) {
  put("p.h", "extern int n;\n");
  put("a.c", "#include \"p.h\"\n");
  EXPECT_THAT(subjects(clean({"gcc", "-c", "a.c"}), FactKind::Absent), Contains("p.h.gch"));
  ASSERT_TRUE(plain({"gcc", "-c", "p.h"}).status.succeeded());
  EXPECT_THAT(subjects(clean({"gcc", "-c", "a.c"}), FactKind::Content), Contains("p.h.gch"));
}

TEST_F(Inputs, APluginSpoils) {
  put("a.c", "int plugin_is_GPL_compatible;\nint plugin_init(void) { return 0; }\n");
  ASSERT_TRUE(plain({"gcc", "-shared", "-fPIC", "a.c", "-o", "p.so"}).status.succeeded());
  EXPECT_EQ(reasonFor({"gcc", "-fplugin=./p.so", "-c", "a.c"}), "plugin");
}

TEST_F(Inputs, AnEditDuringTheCompileSpoils) {
  // The compiler waits at the pipe. Its trace is spoiled by whatever comes first: the edit.
  put("early.h", "int early = 1;\n");
  put("a.c", "#include \"early.h\"\n#include \"pipe\"\n");
  ASSERT_EQ(::mkfifo("pipe", 0600), 0);
  const std::jthread editor([&] {
    const Fd pipe = must(openFile("pipe", O_WRONLY));
    put("early.h", "int early = 2;\n");
  });
  const Execution execution = trace({"gcc", "-c", "a.c"});
  ASSERT_TRUE(execution.spoiled);
  EXPECT_EQ(execution.spoiled->reason, BypassReason::InputChanged);
  EXPECT_EQ(execution.spoiled->detail, "early.h");
}

TEST_F(Inputs, AnEditThatStatCannotSeeSpoils) {
  put("a.c", "int n = 2;\n");
  const auto store = must(Store::open(aside("other store"), 0));
  Batch pending;
  FileDigests digests(*store, pending);
  const FileStat status = *statPath("a.c");
  const auto isSpoiled = [&](StringRef seen) {
    Fingerprint fingerprint;
    fingerprint.add(seen.data(), seen.size());
    const Event opened{
        .call = Call::Open, .path = "a.c", .status = status, .fingerprint = fingerprint.value()};
    FactRecorder recorder;
    recordInputs(opened, {{}, {}, {}, digests}, Stage::Compile, status.changed, recorder);
    return recorder.spoiled().has_value();
  };
  EXPECT_TRUE(isSpoiled("int n = 1;\n"));
  EXPECT_FALSE(isSpoiled("int n = 2;\n"));
}

TEST_F(Inputs, TheTargetOfALinkedSystemHeaderIsAFact) {
  put("v1/n.h", "");
  put("a.c", "#include <n.h>\n");
  std::filesystem::create_directory_symlink("v1", "current");
  const Execution execution = clean({"gcc", "-isystem", "current", "-MD", "-c", "a.c"});
  EXPECT_THAT(subjects(execution, FactKind::RealPath), Contains("current/n.h"));
  EXPECT_THAT(subjects(execution, FactKind::RealPath), Not(Contains("a.o")));
}

} // namespace
} // namespace cairn
