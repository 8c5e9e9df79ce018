#include "trace/testing.h"
#include "trace/trace.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include <random>

namespace cairn {
namespace {

using testing::HasSubstr;

class TraceFile : public TracedCompile {
protected:
  void compileInto(const Trace& trace) {
    put("a.c", "#include <stdio.h>\n");
    const CapturedRun run = must(runCaptured(
        {.program = *findProgram("gcc"),
         .arguments = {"gcc", "-c", "a.c"},
         .variables = {"LD_PRELOAD=/proc/self/fd/41", traceVariable + std::string("=40")},
         .redirects = {{trace.fd(), 40}, {shim_.get(), 41}}}));
    ASSERT_TRUE(run.status.succeeded()) << run.err;
  }

private:
  Fd shim_ = must(openFile(CAIRN_TRACE_SHIM, O_RDONLY));
};

TEST_F(TraceFile, OverflowShowsAndDoesNoHarm) {
  Trace trace = must(Trace::create(currentFileTime(), 4096));
  compileInto(trace);
  EXPECT_THAT(failureOf(trace.events()), HasSubstr("too many calls"));
}

TEST_F(TraceFile, DamagedRecordsStayWithinBounds) {
  Trace trace = must(Trace::create(currentFileTime(), 1 << 20));
  compileInto(trace);
  const std::string file = must(readAll(trace.fd()));
  TraceHeader header{};
  std::memcpy(&header, file.data(), sizeof header);
  const std::string records = file.substr(sizeof header, header.used - sizeof header);
  ASSERT_GT(must(parseRecords(records)).size(), 100U);

  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int round = 0; round < 500; ++round) {
    std::string damaged = records;
    damaged[random() % 2000] = static_cast<char>(random());
    for (const Event& event : orNothing(parseRecords(damaged)).value_or(std::vector<Event>()))
      ASSERT_LT(event.other.end(), damaged.data() + damaged.size());
    EXPECT_NE(failureOf(parseRecords(StringRef(records).drop_back(1 + random() % 64))), "");
  }
}

TEST(Fingerprints, SeeAnyChangedByteHoweverTheyAreFed) {
  const auto of = [](StringRef bytes, size_t split) {
    Fingerprint fingerprint;
    fingerprint.add(bytes.begin(), split);
    fingerprint.add(bytes.begin() + split, bytes.size() - split);
    return fingerprint.value();
  };
  const std::string bytes(101, 'x');
  for (size_t index = 0; index < bytes.size(); ++index) {
    EXPECT_EQ(of(bytes, index / 8 * 8), of(bytes, 0));
    EXPECT_NE(of(std::string(bytes).replace(index, 1, "y"), 0), of(bytes, 0));
  }
}

/// Compares the facts with the kernel's view of the same compile, so that a call which the shim
/// does not hook shows.
class AgainstStrace : public TracedCompile, public testing::WithParamInterface<Words> {
protected:
  /// What the loader and libc do by themselves, and the compile's temporaries.
  bool isExcused(StringRef path) {
    static const llvm::Regex byLibc(
        "^/etc/ld\\.so\\.|\\.so(\\.[0-9.]+)?$|/locale/|/gconv/|"
        "/(glibc-hwcaps|tls|x86_64|haswell|avx512_1)(/|$)|/\\.\\./lib$");
    static const llvm::Regex temporary("\\.tmp$|^st......$");
    return path.empty() || isKernelPath(path) || byLibc.match(path) || temporary.match(path) ||
           path.starts_with(aside("temporaries"));
  }
};

INSTANTIATE_TEST_SUITE_P(
    , AgainstStrace,
    testing::Values(Words{"gcc", "-g", "-gsplit-dwarf", "--coverage", "-MD", "-Iinc", "-c", "a.c"},
                    Words{"g++", "-Wall", "-flto", "-pipe", "-march=native", "-Iinc", "-c", "a.c"},
                    Words{"gcc", "-g", "-Iinc", "-c", "b.S"},
                    Words{"clang-14", "-g", "-fsanitize=address", "-MD", "-Iinc", "-c", "a.c"},
                    Words{"clang-22", "-fno-integrated-as", "-Iinc", "-c", "a.c"},
                    Words{"clang-22", "-Iinc", "-c", "b.S"}));

TEST_P(AgainstStrace, EveryPathIsAccountedFor) {
  put("inc/n.h", "#define N 1\n");
  put("a.c", "#include <stdlib.h>\n#include \"n.h\"\nint f(void) { int idle; return N; }\n");
  put("b.S", "#include \"n.h\"\n.incbin \"n.h\"\n");
  std::filesystem::create_directory(aside("temporaries"));
  const ScopedVariable temporaries("TMPDIR", aside("temporaries"));
  const ScopedVariable noLibraryFolders("LD_LIBRARY_PATH", "");

  Words traced{"strace", "-f", "-qq", "-e", "trace=%file", "-s", "4096", "-o", aside("calls")};
  llvm::append_range(traced, GetParam());
  const CapturedRun expected = plain(traced);
  ASSERT_TRUE(expected.status.succeeded()) << expected.err;
  const Execution execution = clean(GetParam());
  EXPECT_EQ(execution.err, expected.err);

  llvm::StringSet<> known;
  for (const OutputFile& output : execution.outputs)
    known.insert(output.path);
  for (const Fact& fact : execution.facts) {
    known.insert(fact.subject);
    if (fact.kind == FactKind::Program)
      for (const StringRef folder : llvm::split(*environmentValue("PATH"), ':'))
        known.insert((folder + "/" + fact.subject).str());
  }

  const std::string calls = must(readFile(aside("calls")));
  const llvm::Regex call("^[0-9]+ +([a-z0-9_]+)\\((AT_FDCWD, )?\"([^\"]*)\"");
  size_t compared = 0;
  for (const StringRef line : llvm::split(calls, '\n')) {
    llvm::SmallVector<StringRef, 4> parts;
    // realpath asks about each component, and ends a path in a slash with faccessat2.
    if (!call.match(line, &parts) || isExcused(parts[3]) ||
        llvm::is_contained({"readlink", "faccessat2", "getcwd"}, parts[1]))
      continue;
    ++compared;
    EXPECT_TRUE(known.contains(parts[3])) << line.str();
  }
  EXPECT_GT(compared, 40U);
}

} // namespace
} // namespace cairn
