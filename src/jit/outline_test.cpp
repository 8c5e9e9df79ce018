#include "jit/compiler.h"
#include "jit/ledger.h"
#include "jit/naming.h"
#include "jit/unit.h"

#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

namespace cairn::jit {
namespace {

std::optional<PreparedModule> prepared(const std::string& text) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module =
      llvm::parseAssemblyString("target triple = \"x86_64-linux-gnu\"\n" + text, problem, context);
  EXPECT_TRUE(module) << problem.getMessage().str();
  Compiler compiler;
  return llvm::cantFail(prepare(bitcodeOf(*module), {.form = Form::Bitcode}, false, compiler));
}

Findings afterEdit(const std::string& before, const std::string& after) {
  Findings findings;
  compare(outlineOf(*prepared(before)), outlineOf(*prepared(after)), "a.c", Image(), findings);
  return findings;
}

std::string unitOf(const std::string& text) {
  const auto module = prepared(text);
  return bitcodeOf(*cutBody(*module, *module->ir.module->getFunction("f"), Level::O0, false));
}

bool isLazy(const std::string& text) {
  const auto module = prepared(text);
  return module->isLazy(*module->ir.module->getFunction("f"));
}

std::string returning(const std::string& name, const std::string& literal) {
  return "@" + name + " = private unnamed_addr constant [1 x i8] c\"" + literal +
         "\"\ndefine ptr @f() { ret ptr @" + name + " }\n";
}

TEST(Unit, DependsOnWhatItUsesAndNotOnTheRestOfTheFile) {
  const std::string other = "@.str = private unnamed_addr constant [1 x i8] c\"z\"\n"
                            "define ptr @g() { ret ptr @.str }\n";
  EXPECT_EQ(unitOf(returning(".str", "a")), unitOf(other + returning(".str.1", "a")));
  EXPECT_NE(unitOf(returning(".str", "a")), unitOf(returning(".str", "b")));
}

TEST(Unit, IsTheSameAfterOthersHaveBeenCompiled) {
  const auto module =
      prepared("declare void @g(ptr)\ndefine internal void @h(ptr %p) {\n"
               " call void @g(ptr %p)\n ret void }\n"
               "define void @f() sspstrong {\n %room = alloca [64 x i8]\n"
               " call void @h(ptr %room)\n call void asm \"nop\", \"\"()\n ret void }");
  const llvm::Function& function = *module->ir.module->getFunction("f");
  const std::string before = bitcodeOf(*cutBody(*module, function, Level::O0, false));
  Compiler compiler;
  for (const Level level : {Level::Tiered, Level::O2})
    ASSERT_TRUE(orNothing(compiler.compile(*cutBody(*module, function, level, false), level)));
  EXPECT_EQ(bitcodeOf(*cutBody(*module, function, Level::O0, false)), before);
}

TEST(Ledger, TakesNewCodeLiteralsAndStatics) {
  EXPECT_FALSE(afterEdit(returning(".str", "a"), returning(".str", "b") +
                                                     "@count = internal global i32 7\n"
                                                     "define internal void @g() { ret void }\n")
                   .needsLink());
}

TEST(Ledger, RefusesOtherData) {
  const auto pointingAt = [](const std::string& literal) {
    return returning(".str", literal) + "@p = global ptr @.str\n";
  };
  EXPECT_EQ(afterEdit(pointingAt("a"), pointingAt("b")).obstacle,
            "the initial value or the type of p has changed");
  EXPECT_TRUE(afterEdit("@v = global i32 0", "@v = global float 0.0").obstacle);
  EXPECT_TRUE(
      afterEdit("@v = global [2 x i8] zeroinitializer", "@v = global [3 x i8] zeroinitializer")
          .obstacle);
  EXPECT_TRUE(afterEdit("", "@v = internal thread_local global i32 0").obstacle);
}

TEST(Ledger, LeavesNamesThatOtherFilesSeeToTheLinker) {
  const std::string function = "define void @f() { ret void }\n";
  EXPECT_EQ(afterEdit("", function).newDefinitions, std::vector<std::string>{"f"});
  EXPECT_TRUE(afterEdit(function, "").hasLostNames);
  EXPECT_EQ(afterEdit(function, "declare void @g()\ndefine void @f() { call void @g()\n ret void }")
                .newImports,
            std::vector<std::string>{"g"});
}

TEST(Laziness, EndsWhereALabelOutlivesItsCall) {
  const auto jumping = [](const std::string& more) {
    return "@kept = internal global ptr null\n"
           "@table = internal global [1 x ptr] [ptr blockaddress(@f, %next)]\n"
           "define void @f() {\n %label = load ptr, ptr @table\n" +
           more + "\n indirectbr ptr %label, [label %next]\nnext:\n ret void }";
  };
  EXPECT_TRUE(isLazy(jumping("")));
  EXPECT_FALSE(isLazy(jumping("store ptr %label, ptr @kept")));
}

TEST(Laziness, LeavesAFileWholeIfAssemblyNamesItsStatics) {
  EXPECT_FALSE(prepared("@v = internal global i32 0\n"
                        "define void @f() { call void asm \"incl v(%rip)\", \"\"()\n ret void }"));
}

TEST(Naming, ShowsNamesAsTheyWereWritten) {
  EXPECT_EQ(displayName("_ZL5twicei.0.s0123456789ab.body"), "twice(int)");
  EXPECT_EQ(displayName("f.calls.1.s0123456789ab"), "f.calls");
  EXPECT_EQ(displayName("main.body"), "main");
}

} // namespace
} // namespace cairn::jit
