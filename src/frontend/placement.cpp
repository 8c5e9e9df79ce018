#include "frontend/placement.h"

#include <clang/Lex/Lexer.h>

namespace cairn {
namespace {

/// Whether the line from `start` on is like `import a;` or `export module a;`.
bool namesModule(StringRef text, size_t start) {
  StringRef line = text.drop_front(start).split('\n').first;
  if (line.consume_front("export"))
    line = line.ltrim();
  return (line.consume_front("import") || line.consume_front("module")) && !line.empty() &&
         StringRef(" \t<\":").contains(line.front()) && line.contains(';') &&
         !line.contains("private");
}

} // namespace

size_t findEndOfIncludes(StringRef text, const clang::LangOptions& language,
                         std::optional<size_t> edit) {
  using clang::tok::TokenKind;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  size_t end = 0;
  bool inDirective = false, hasCode = false, afterParameters = false;
  clang::Token token, previous;
  previous.startToken();
  for (lexer.LexFromRawLexer(token); token.isNot(TokenKind::eof); lexer.LexFromRawLexer(token)) {
    const size_t offset = lexer.getCurrentBufferOffset();
    if (token.isAtStartOfLine()) {
      inDirective = token.is(TokenKind::hash);
      if (language.CPlusPlusModules && namesModule(text, offset - token.getLength()) &&
          !(hasCode && edit && offset > *edit)) {
        inDirective = true;
        end = text.find(';', offset) + 1;
      }
    }
    if (inDirective) {
      if (previous.is(TokenKind::hash) && token.is(TokenKind::raw_identifier) &&
          token.getRawIdentifier().starts_with("include"))
        end = std::min(text.find('\n', offset), text.size());
    } else {
      if ((afterParameters && token.is(TokenKind::l_brace)) || (hasCode && edit && offset > *edit))
        break;
      hasCode = true;
      // `const`, `noexcept` and the like may stand between the parameters and the body.
      afterParameters =
          token.is(TokenKind::r_paren) ||
          (afterParameters && token.is(TokenKind::raw_identifier) && !token.isAtStartOfLine());
    }
    previous = token;
  }
  return end;
}

size_t findEndOfLastInclude(StringRef text) {
  size_t end = 0;
  for (size_t hash = text.find('#'); hash != StringRef::npos; hash = text.find('#', hash + 1)) {
    const StringRef before = text.take_front(hash).rtrim(" \t");
    if ((before.empty() || before.ends_with("\n")) &&
        text.drop_front(hash + 1).ltrim(" \t").starts_with("include"))
      if (const size_t newline = text.find('\n', hash); newline != StringRef::npos)
        end = newline;
  }
  return end;
}

std::optional<size_t> findEndOfDefinitionBefore(StringRef text, size_t edit) {
  StringRef before = text.take_front(edit);
  before = before.take_front(before.rfind('\n') + 1);
  for (size_t brace = before.rfind("\n}"); brace != StringRef::npos;
       brace = before.take_front(brace).rfind("\n}"))
    if (const StringRef line = before.drop_front(brace + 1).split('\n').first.rtrim();
        line == "}" || line == "};")
      return brace + 1;
  return std::nullopt;
}

} // namespace cairn
