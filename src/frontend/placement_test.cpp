#include "frontend/placement.h"

#include <clang/Basic/LangOptions.h>
#include <gtest/gtest.h>

namespace cairn {
namespace {

/// The text up to the chosen place.
std::string includesOf(const std::string& text, std::optional<size_t> edit = std::nullopt) {
  clang::LangOptions language;
  language.LineComment = language.CPlusPlusModules = true;
  return text.substr(0, findEndOfIncludes(text, language, edit));
}

TEST(Placement, EndsAtTheLastIncludeBeforeABody) {
  EXPECT_EQ(includesOf("int f() { return 0; }\n#include <late>\n"), "");
  EXPECT_EQ(includesOf("#include <a>\n// #include <b>\nint f() const {}\n#include <late>\n"),
            "#include <a>");
  EXPECT_EQ(includesOf("#define F(x) {\nextern \"C\" {\n  #  include \"a\"\r\n}\n"),
            "#define F(x) {\nextern \"C\" {\n  #  include \"a\"\r");
}

TEST(Placement, CountsImportsAsIncludes) {
  const std::string head = "module;\n#include <a>\nexport module m;\nexport import :part;";
  EXPECT_EQ(includesOf(head + " // why\nimportant x;\nmodule :private;\n"), head);
  EXPECT_EQ(includesOf("import<a>;\nint f() {}\nimport late;\n"), "import<a>;");
}

TEST(Placement, StaysAheadOfAnEditInCode) {
  const std::string text = "#include <a>\nint edited;\nint more;\n#include <b>\n";
  EXPECT_EQ(includesOf(text, text.find("edited")), "#include <a>");
  EXPECT_EQ(includesOf(text), text.substr(0, text.size() - 1));
}

TEST(Placement, FindsALateInclude) {
  const std::string text = "int f() {}\n # include <a>\n// #include <b>\n#include <unfinished";
  EXPECT_EQ(findEndOfLastInclude(text), text.find("\n//"));
}

TEST(Placement, FindsTheDefinitionBeforeAnEdit) {
  const std::string text = "int f() {\n}\nstruct S {\n};\r\nint g() {\n  {\n  }\n} // g\nedit";
  EXPECT_EQ(findEndOfDefinitionBefore(text, text.find("edit")), text.find("};"));
  EXPECT_EQ(findEndOfDefinitionBefore(text, text.find("};") + 1), text.find('}'));
  EXPECT_EQ(findEndOfDefinitionBefore(text, 3), std::nullopt);
}

} // namespace
} // namespace cairn
