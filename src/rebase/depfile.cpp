// The layouts are those of DependencyFileGenerator::outputDependencyFile in clang, and of
// make_write_name in GCC's libcpp/mkdeps.cc.
#include "rebase/depfile.h"

#include "support/depfile.h"

#include <llvm/ADT/StringExtras.h>

namespace cairn::rebase {
namespace {

using Rule = DepfileRule;

std::string escape(StringRef path) {
  std::string word;
  for (const char c : path) {
    if (c == ' ' || c == '#' || c == '$')
      word += c == '$' ? '$' : '\\';
    word += c;
  }
  return word;
}

/// Clang counts a prerequisite as it is named, without its escapes.
size_t plainLength(StringRef word) {
  return word.size() - word.count("\\ ") - word.count("\\#") - word.count("$$");
}

void writeAsClang(const Rule& rule, std::string& text) {
  constexpr size_t width = 75;
  size_t column = 0;
  for (const auto& [path, target] : rule.targets) {
    if (column != 0) {
      const bool breaks = column + target.size() + 2 > width;
      text += breaks ? " \\\n  " : " ";
      column = breaks ? 2 : column + 1;
    }
    text += target;
    column += target.size();
  }
  text += ':';
  ++column;
  for (const auto& [path, word] : rule.prerequisites) {
    if (column + plainLength(word) + 3 > width) {
      text += " \\\n ";
      column = 2;
    }
    (text += ' ') += word;
    column += plainLength(word) + 1;
  }
}

void writeAsGcc(const Rule& rule, std::string& text) {
  constexpr size_t width = 72;
  size_t column = 0;
  const auto write = [&](const Rule::Name& name) {
    const std::string& word = name.spelling;
    if (column != 0) {
      const bool breaks = column + word.size() > width;
      text += breaks ? " \\\n " : " ";
      column = breaks ? 1 : column + 1;
    }
    text += word;
    column += word.size();
  };
  llvm::for_each(rule.targets, write);
  text += ':';
  ++column;
  llvm::for_each(rule.prerequisites, write);
}

std::string write(ArrayRef<Rule> rules, DepfileStyle style) {
  std::string text;
  for (const Rule& rule : rules) {
    if (!rule.targets.empty())
      (style == DepfileStyle::Clang ? writeAsClang : writeAsGcc)(rule, text);
    text += '\n';
  }
  return text;
}

} // namespace

std::optional<std::string> rebaseDepfile(StringRef text, const Move& move, DepfileStyle style) {
  std::vector<Rule> rules = orNothing(parseDepfile(text)).value_or(std::vector<Rule>());
  const auto isAwkward = [](StringRef root) {
    return root.find_first_of("\\:\t\n") != StringRef::npos;
  };
  if (rules.empty() || write(rules, style) != text || isAwkward(move.from) || isAwkward(move.to))
    return std::nullopt;
  const Move escaped{escape(move.from), escape(move.to)};
  // Nothing shows whether a target came from -MT, which is written as it is and may hold spaces, or
  // from -MQ.
  const std::string targets =
      llvm::join(llvm::map_range(rules.front().targets, std::mem_fn(&Rule::Name::spelling)), " ");
  if ((escaped.from != move.from || escaped.to != move.to || rules.front().targets.size() > 1) &&
      (mentions(targets, move.from) || mentions(targets, escaped.from)))
    return std::nullopt;
  for (Rule& rule : rules)
    for (Rule::Name& name : llvm::concat<Rule::Name>(rule.targets, rule.prerequisites))
      name.spelling = escaped(name.spelling);
  return write(rules, style);
}

} // namespace cairn::rebase
