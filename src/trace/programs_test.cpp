#include "trace/programs.h"
#include "trace/testing.h"

namespace cairn {
namespace {

using testing::Contains;
using testing::Each;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

class Programs : public TracedCompile {
protected:
  void SetUp() override {
    TracedCompile::SetUp();
    put("a.c", "int n;\n");
  }

  /// Builds `output` from C.
  void build(const std::string& output, StringRef source, Words flags) {
    put(output, "");
    flags.insert(flags.begin(), {"gcc", put("tool.c", source), "-o", output});
    const CapturedRun run = plain(flags);
    ASSERT_TRUE(run.status.succeeded()) << run.err;
  }

  static Words pathsOf(const Execution& execution) {
    Words paths;
    for (const ProgramFile& file : execution.programFiles) {
      EXPECT_EQ(statPath(file.path), file.status) << file.path;
      paths.push_back(file.path);
    }
    return paths;
  }
};

TEST(Tools, AreKnownByName) {
  EXPECT_EQ(toolOf("/usr/bin/x86_64-linux-gnu-g++-12"), Tool::Compiler);
  EXPECT_EQ(toolOf("/opt/bin/arm-none-eabi-gcc-13.2.1"), Tool::Compiler);
  EXPECT_EQ(toolOf("/opt/gcc/bin/aarch64-linux-gnu-as"), Tool::Assembler);
  EXPECT_EQ(toolOf("llvm-objcopy"), Tool::ObjectCopier);
  for (const char* other : {"/usr/bin/ccache", "/opt/gcc/dash", "distcc", "python3.11", ""})
    EXPECT_EQ(toolOf(other), Tool::Unknown) << other;
}

TEST_F(Programs, EveryProcessAndLibraryIsListed) {
  const Execution execution = clean({"gcc", "-g", "-gsplit-dwarf", "-c", "a.c"});
  const Words paths = pathsOf(execution);
  EXPECT_THAT(paths, IsSupersetOf({*realPath(*findProgram("gcc")), *realPath(*findProgram("as")),
                                   *realPath(*findProgram("objcopy"))}));
  EXPECT_THAT(paths, Contains(EndsWith("/cc1")));
  EXPECT_THAT(paths, Contains(HasSubstr("/libbfd")));
  EXPECT_THAT(paths, Each(Not(HasSubstr("/proc/"))));
  EXPECT_THAT(subjects(execution, FactKind::Program), IsSupersetOf({"as", "objcopy"}));
}

TEST_F(Programs, ClangsOwnWalksAlongPathAreProgramFacts) {
  const ScopedVariable path("PATH", aside("none::") + environmentValue("PATH")->str());
  const Execution execution = clean({"clang-22", "-fno-integrated-as", "-c", "a.c"});
  EXPECT_THAT(subjects(execution, FactKind::Program), Contains("as"));
  EXPECT_THAT(subjects(execution, FactKind::Absent), Each(Not(HasSubstr("/none/"))));
}

TEST_F(Programs, AScriptIsNotBelieved) {
  for (const char* name : {"as", "gcc"})
    ::chmod(
        put(Twine("bin/") + name, "#!/bin/sh\nexec " + *findProgram(name) + " \"$@\"\n").c_str(),
        0700);
  EXPECT_EQ(reasonFor({"bin/gcc", "-c", "a.c"}), "unknown_compiler");
  EXPECT_FALSE(statPath("a.o")) << "a script as the driver is refused before it runs";
  EXPECT_EQ(reasonFor({"gcc", "-Bbin/", "-c", "a.c"}), "unknown_compiler");
}

TEST_F(Programs, AStaticProgramIsNotBelieved) {
  build("quiet/as", "int main(void) { return 0; }", {"-static"});
  EXPECT_EQ(trace({"gcc", "-Bquiet/", "-c", "a.c"}).spoiled->reason, BypassReason::UnknownCompiler);
  EXPECT_THAT(failureOf(tryTrace({"quiet/as", "-c", "a.c"})), HasSubstr("quiet/as"));
  // What it prints might be the loader's complaint, so the real command must run.
  build("loud/as", "#include <stdio.h>\nint main(void) { perror(0); }", {"-static"});
  EXPECT_THAT(failureOf(tryTrace({"gcc", "-Bloud/", "-c", "a.c"})), HasSubstr("cannot be traced"));
}

TEST_F(Programs, TheUsersPreloadStays) {
  build("mark.so", "int mark;", {"-shared", "-fPIC"});
  const std::string library = *realPath("mark.so");
  const ScopedVariable preload("LD_PRELOAD", library);
  EXPECT_THAT(pathsOf(clean({"gcc", "-c", "a.c"})), Contains(library));
}

TEST_F(Programs, TheShimMayLieAnywhere) {
  const std::string odd = put("a b:$c/shim.so", must(readFile(CAIRN_TRACE_SHIM)));
  const Execution execution = must(tryTrace({"gcc", "-c", "a.c"}, odd)).value();
  EXPECT_FALSE(execution.spoiled);
  EXPECT_EQ(execution.err, "");
  EXPECT_THAT(failureOf(tryTrace({"gcc", "-c", "a.c"}, "none.so")), HasSubstr("none.so"));
  EXPECT_THAT(failureOf(tryTrace({"gcc", "-c", "a.c"}, put("broken.so", "text"))),
              HasSubstr("cannot be traced"));
}

TEST_F(Programs, TheShimChangesNoOutcome) {
  build("lib/own.so", "int own;", {"-shared", "-fPIC"});
  build("bin/gcc", R"(
    #include <dlfcn.h>
    #include <errno.h>
    #include <stdlib.h>
    #include <unistd.h>
    int main(int count, char** words) {
      errno = EDOM;
      if (access("a.c", R_OK) != 0 || errno != EDOM) return 1;
      if (access("none", R_OK) == 0 || errno != ENOENT) return 2;
      if (!realpath("a.c", 0) || !dlopen("own.so", RTLD_NOW)) return 3;
      if (count > 1) execl(words[0], words[0], (char*)0);
      return count == 1 ? 42 : 4;
    })",
        {"-Wl,--enable-new-dtags,-rpath,$ORIGIN/../lib"});
  EXPECT_EQ(trace({"bin/gcc", "-c", "a.c"}).exitCode, 42);
}

TEST_F(Programs, ACrashIsLeftToTheRealCommand) {
  build("bin/gcc", "#include <signal.h>\nint main(void) { raise(SIGUSR1); }", {});
  EXPECT_THAT(failureOf(tryTrace({"bin/gcc", "-c", "a.c"})), HasSubstr("crashed"));
}

TEST_F(Programs, ATerminatedCompilerEndsItsCaller) {
  build("bin/gcc", "#include <signal.h>\nint main(void) { raise(SIGTERM); }", {});
  EXPECT_EXIT(trace({"bin/gcc", "-c", "a.c"}), testing::KilledBySignal(SIGTERM), "");
}

} // namespace
} // namespace cairn
