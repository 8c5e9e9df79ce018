#include "fragments/fingerprint.h"
#include "fragments/sharing.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

namespace cairn::fragments {
namespace {

constexpr StringRef original = R"(
%struct.S = type { i32, i64 }
@.str.3 = private unnamed_addr constant [3 x i8] c"ab\00"
@table = internal constant [2 x i32] [i32 1, i32 2]
@count = global i32 0, align 4
declare i32 @outside(ptr, ptr byval(%struct.S)) nounwind
define internal i32 @small(i32 %x) { ret i32 11 }
define i32 @apart() noinline { ret i32 12 }
define i32 @f(ptr %p, i32 %n) {
entry:
  %field = getelementptr inbounds %struct.S, ptr %p, i32 0, i32 1
  %a = load i32, ptr %field, align 4, !tbaa !0
  %b = add nsw i32 %a, %n
  store atomic i32 %b, ptr @count release, align 4
  %pair = insertvalue { i32, i32 } poison, i32 %b, 0
  switch i32 %b, label %left [ i32 5, label %right ]
left:
  %c = tail call i32 @outside(ptr @.str.3, ptr byval(%struct.S) %p)
  call void asm sideeffect "nop", ""()
  br label %end
right:
  %d = call i32 @small(i32 %b)
  %e = call i32 @apart()
  %t = load i32, ptr @table
  br label %end
end:
  %r = phi i32 [ %a, %left ], [ %b, %right ]
  %less = icmp slt i32 %r, 3
  ret i32 %r
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2}
!2 = !{!"root"}
)";

/// Of `f`, once every `from` is replaced.
Digest keyWith(StringRef from, StringRef to) {
  llvm::SmallVector<StringRef> parts;
  original.split(parts, from);
  EXPECT_GT(parts.size(), 1U) << from.str();
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseAssemblyString(llvm::join(parts, to), problem, context);
  if (!module) {
    ADD_FAILURE() << to.str() << ": " << problem.getMessage().str();
    return {};
  }
  llvm::TargetLibraryInfoImpl library(module->getTargetTriple());
  SymbolTable symbols;
  llvm::cantFail(symbols.read(*module, library));
  llvm::cantFail(takeFingerprints(symbols, [](const llvm::Function&, uint32_t) { return false; }));
  decideSharing(symbols);
  return closureOf(*symbols.find("f"));
}

using Change = std::pair<StringRef, StringRef>;

TEST(Fingerprint, SeesWhatReachesAUnit) {
  for (const auto& [from, to] : std::initializer_list<Change>{
           {"{ i32, i64 }", "{ i64, i64 }"},
           {"{ i32, i64 }", "<{ i32, i64 }>"},
           {"ab\\00", "ac\\00"},
           {"[i32 1, i32 2]", "[i32 1, i32 3]"},
           {"@count = global", "@count = thread_local global"},
           {"i32 0, align 4", "i32 0, align 8"},
           {" nounwind", ""},
           {"ret i32 11", "ret i32 21"},
           {"@apart() noinline", "@apart() noinline cold"},
           {"define i32 @f", "define weak i32 @f"},
           {"inbounds ", ""},
           {"%field, align 4", "%field, align 2"},
           {"%a = load", "%a = load volatile"},
           {"!\"int\"", "!\"long\""},
           {"add nsw", "add"},
           {"%a, %n", "%n, %a"},
           {" release", " seq_cst"},
           {" release", " syncscope(\"singlethread\") release"},
           {"i32 %b, 0", "i32 %b, 1"},
           {"i32 5,", "i32 6,"},
           {"tail call", "notail call"},
           {"\"nop\"", "\"pause\""},
           {" sideeffect", ""},
           {"[ %a, %left ], [ %b, %right ]", "[ %a, %right ], [ %b, %left ]"},
           {"slt", "ult"}})
    EXPECT_NE(keyWith(from, to), keyWith(from, from)) << from.str() << " to " << to.str();
}

TEST(Fingerprint, IgnoresWhatDoesNot) {
  for (const auto& [from, to] : std::initializer_list<Change>{{"struct.S", "struct.anon.7"},
                                                              {".str.3", ".str.12"},
                                                              {"%field", "%member"},
                                                              {"!1", "!9"},
                                                              {"ret i32 12", "ret i32 22"},
                                                              {"global i32 0", "global i32 1"}})
    EXPECT_EQ(keyWith(from, to), keyWith(from, from)) << from.str() << " to " << to.str();
}

} // namespace
} // namespace cairn::fragments
