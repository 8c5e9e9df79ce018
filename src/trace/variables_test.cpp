#include "trace/testing.h"
#include "trace/trace_format.h"

namespace cairn {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

class Variables : public TracedCompile {
protected:
  Words factsOf(const std::string& compiler) {
    put("a.c", "int n;\n");
    return subjects(clean({compiler, "-c", "a.c"}), FactKind::Variable);
  }
};

TEST_F(Variables, ThoseThatLeadGccToSpecsAreFacts) {
  const Words names = factsOf("gcc");
  EXPECT_THAT(names, IsSupersetOf({"LIBRARY_PATH", "LPATH"}));
  for (const char* idle : {"PATH", "TMPDIR", "MAKEFLAGS", "TERM", "CPATH", traceVariable})
    EXPECT_THAT(names, Not(Contains(idle)));
}

TEST_F(Variables, APathWithNoFolderIsAFact) {
  const std::string clang = findProgram("clang-14").value();
  EXPECT_THAT(factsOf(clang), Not(Contains("PATH")));
  const ScopedVariable path("PATH", "");
  EXPECT_THAT(factsOf(clang), Contains("PATH"));
}

} // namespace
} // namespace cairn
