#include "trace/assembler_reads.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace cairn {
namespace {

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; }

/// Takes what follows a backslash. A character that has a name becomes '%', which stands for any
/// text in an asm statement.
char takeEscape(StringRef& text) {
  const auto takeNumber = [&](StringRef digits, unsigned radix) {
    text = text.drop_front(digits.size());
    uint64_t value = '%';
    std::ignore = digits.getAsInteger(radix, value);
    return static_cast<char>(value);
  };
  const auto isOctal = [](char c) { return c >= '0' && c <= '7'; };
  if (text.empty() || text.drop_front().starts_with("{"))
    return '%';
  if (isOctal(text.front()))
    return takeNumber(text.take_front(3).take_while(isOctal), 8);
  const char letter = text.front();
  text = text.drop_front();
  if (const StringRef digits = text.take_while(llvm::isHexDigit); StringRef("xuU").contains(letter))
    return takeNumber(letter == 'x' ? digits : digits.take_front(letter == 'u' ? 4 : 8), 16);
  return StringRef("fnrtv").contains(letter) ? ' ' : letter;
}

/// Takes a literal whose opening quote is already gone.
void takeQuoted(StringRef& text, char quote, std::string& value) {
  while (!text.empty()) {
    const char c = text.front();
    text = text.drop_front();
    if (c == quote || c == '\n')
      return;
    value += c == '\\' ? takeEscape(text) : c;
  }
}

/// Takes adjacent string literals, and gives what they spell in lower case.
std::optional<std::string> takeStrings(StringRef& text) {
  std::optional<std::string> value;
  for (;; text = text.ltrim()) {
    const StringRef prefix = text.take_front(4).take_while(isWordCharacter);
    StringRef encoding = prefix;
    const bool isRaw = encoding.consume_back("R");
    if (!text.drop_front(prefix.size()).starts_with("\"") ||
        !llvm::is_contained({"", "L", "u", "U", "u8"}, encoding))
      return value ? std::optional(StringRef(*value).lower()) : std::nullopt;
    text = text.drop_front(prefix.size() + 1);
    std::string& spelled = value ? *value : value.emplace();
    if (isRaw) {
      const auto [delimiter, rest] = text.split('(');
      const auto [contents, after] = rest.split((")" + delimiter + "\"").str());
      spelled += contents;
      text = after;
    } else {
      takeQuoted(text, '"', spelled);
    }
  }
}

/// Any string may reach the assembler, as a section's name does under GCC.
bool namesDirective(StringRef string) {
  for (StringRef rest = string; !(rest = rest.split(".include").second).empty();)
    if (rest.ltrim().starts_with("\""))
      return true;
  return string.contains(".incbin");
}

/// Operands (%0) and dialects ({a|b}) are replaced before the assembler sees the text.
bool mayBuildDirective(StringRef statement) {
  for (StringRef rest = statement; !(rest = rest.split('.').second).empty();) {
    const StringRef name = rest.take_while(isWordCharacter);
    const bool isOpen = rest.substr(name.size(), 1).find_first_of("%{|}") == 0;
    for (const StringRef directive : {"incbin", "include", "macro", "irp", "irpc"})
      if (isOpen ? directive.starts_with(name) : directive == name)
        return true;
  }
  return statement.contains("incbin") || statement.contains("include");
}

StringRef takeWord(StringRef& text) {
  // In a number, a quote separates digits.
  const bool isNumber = llvm::isDigit(text.front());
  const StringRef word =
      text.take_while([&](char c) { return isWordCharacter(c) || (isNumber && c == '\''); });
  text = text.drop_front(word.size());
  return word;
}

/// Takes the template that follows the keyword.
bool statementMayRead(StringRef& text, StringRef keyword) {
  text = text.drop_while([](char c) { return isWordCharacter(c) || llvm::isSpace(c); });
  if (!text.consume_front("("))
    return keyword != "asm" || text.starts_with("{"); // In ISO C it is a name like any other.
  text = text.ltrim();
  const std::optional<std::string> statement = takeStrings(text);
  // Else it is a constant expression, or a #pragma line parts its strings.
  return !statement || text.starts_with("#") || mayBuildDirective(*statement);
}

} // namespace

bool mayMakeAssemblerRead(StringRef text) {
  while (!(text = text.ltrim()).empty()) {
    if (const std::optional<std::string> string = takeStrings(text)) {
      if (namesDirective(*string))
        return true;
    } else if (isWordCharacter(text.front())) {
      const StringRef word = takeWord(text);
      if (llvm::is_contained({"asm", "__asm", "__asm__"}, word) && statementMayRead(text, word))
        return true;
    } else if (std::string character; text.consume_front("'")) {
      takeQuoted(text, '\'', character);
    } else {
      text = text.drop_front();
    }
  }
  return false;
}

} // namespace cairn
