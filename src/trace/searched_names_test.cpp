#include "trace/testing.h"

namespace cairn {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::Each;
using testing::IsSupersetOf;
using testing::Not;

class SearchedNames : public TracedCompile {};
class SearchedNamesOfEach : public TracedCompile,
                            public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(, SearchedNamesOfEach, testing::Values("gcc", "clang-14", "clang-22"));

TEST_P(SearchedNamesOfEach, CoverWhatAnAddedFolderIsAskedFor) {
  put("include/lib/n.h", "#include_next <stdlib.h>\n");
  put("added/README", "");
  put("src/a.cc", "#include <cstdio>\n#include \"lib/n.h\"\n#include <sys/types.h>\n"
                  "#if __has_include(<no/such.h>) || __has_include(\"none.h\")\n#endif\n");
  const Words names =
      clean({GetParam(), "-Iinclude/", "-I.", "-c", "src/a.cc"}).searchedNames.value();
  EXPECT_THAT(names, IsSupersetOf({"cstdio", "lib/n.h", "sys/types.h", "none.h"}));
  EXPECT_THAT(names, Each(Not(AnyOf("README", "src", "include", "a.cc"))));

  for (const Words& words :
       {Words{GetParam(), "-Iadded", "-Iinclude/", "-I.", "-c", "src/a.cc"},
        Words{GetParam(), "-Iinclude/", "-I.", "-Iadded", "-c", "src/a.cc"},
        Words{GetParam(), "-Iinclude/", "-I.", "-isystemadded", "-c", "src/a.cc"},
        Words{GetParam(), "-Iinclude/", "-I.", "-iquoteadded", "-c", "src/a.cc"}}) {
    size_t asked = 0;
    for (StringRef path : subjects(clean(words), FactKind::Absent))
      if (path.consume_front("added/")) {
        ++asked;
        // Clang stops at a missing folder, where the whole name would have been tried next.
        EXPECT_THAT(names, Contains(AnyOf(path.str(), testing::StartsWith(path.str() + "/"))));
      }
    EXPECT_GT(asked, llvm::is_contained(words, "-iquoteadded") ? 1U : 10U);
  }
}

TEST_P(SearchedNamesOfEach, CoverTheAssemblersFiles) {
  put("data/blob.bin", "x");
  put("data/macros.s", "nop\n");
  for (const char* source : {"a.S", "a.s"}) {
    put(source, ".incbin \"blob.bin\"\n.include \"macros.s\"\n");
    EXPECT_THAT(clean({GetParam(), "-Idata", "-c", source}).searchedNames.value(),
                IsSupersetOf({"blob.bin", "macros.s"}));
  }
}

TEST_P(SearchedNamesOfEach, AreUnknownWithoutASearchPath) {
  put("a.c", "int n;\n");
  EXPECT_FALSE(clean({GetParam(), "-nostdinc", "-c", "a.c"}).searchedNames);
  put("quoted/README", "");
  EXPECT_FALSE(
      clean({GetParam(), "-nostdinc", "-Inone", "-iquotequoted", "-c", "a.c"}).searchedNames);
}

TEST_P(SearchedNamesOfEach, NeedNoFolderOfTheCompilers) {
  put("quoted/q.h", "");
  put("last/n.h", "#if __has_include(<none.h>)\n#endif\n");
  put("a.c", "#include \"q.h\"\n#include <n.h>\n");
  for (const char* flag : {"-Ilast", "-isystemlast/"})
    EXPECT_THAT(
        clean({GetParam(), "-nostdinc", "-iquotequoted", flag, "-c", "a.c"}).searchedNames.value(),
        IsSupersetOf({"q.h", "n.h", "none.h"}));
}

TEST_F(SearchedNames, AreUnknownIfASearchMayStartBehindTheLastFolder) {
  put("last/n.h", "#if __has_include_next(<none.h>)\n#endif\n");
  put("a.c", "#include <n.h>\n");
  EXPECT_FALSE(clean({"clang-14", "-nostdinc", "-Ilast", "-c", "a.c"}).searchedNames);
  EXPECT_THAT(clean({"clang-14", "-nostdinc++", "-Ilast", "-c", "a.c"}).searchedNames.value(),
              Contains("none.h"));
  const std::string own =
      StringRef(plain({"clang-14", "-print-file-name=include"}).out).trim().str();
  EXPECT_FALSE(
      clean({"clang-14", "--target=arm-none-eabi", "-isystem" + own, "-isystemlast", "-c", "a.c"})
          .searchedNames);
}

TEST_F(SearchedNames, IncludeGccsImplicitOnes) {
  put("a.cc", "#include <cstddef>\n");
  EXPECT_THAT(clean({"g++", "-c", "a.cc"}).searchedNames.value(),
              IsSupersetOf({"stdc-predef.h", "cstddef.gch"}));
}

TEST_F(SearchedNames, AreUnknownWhereAnyFolderChangesTheAssemblersSpelling) {
  put("macros.s", "nop\n");
  put("a.s", ".include \"macros.s\"\n");
  EXPECT_FALSE(clean({"gcc", "-g", "-c", "a.s"}).searchedNames);
}

} // namespace
} // namespace cairn
