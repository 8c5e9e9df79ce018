// The layouts are those of DependencyFileGenerator::outputDependencyFile in clang, and of
// make_write_name in GCC's libcpp/mkdeps.cc.
#include "rebase/depfile.h"

#include <llvm/ADT/StringExtras.h>

#include <vector>

namespace cairn::rebase {
namespace {

/// Its words are as the file spells them, with their escapes.
struct Rule {
  std::vector<std::string> targets;
  std::vector<std::string> prerequisites;
};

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

std::vector<Rule> parse(StringRef text) {
  std::vector<Rule> rules(1);
  bool isBehindColon = false;
  while (!text.empty()) {
    if (text.consume_front(" ") || text.consume_front("\\\n"))
      continue;
    if (text.consume_front("\n")) {
      rules.emplace_back();
      isBehindColon = false;
      continue;
    }
    size_t end = 0;
    while (end < text.size() && text[end] != ' ' && text[end] != '\n')
      end += text[end] == '\\' ? 2 : 1;
    StringRef word = text.take_front(end);
    text = text.drop_front(word.size());
    std::vector<std::string>& words =
        isBehindColon ? rules.back().prerequisites : rules.back().targets;
    isBehindColon = isBehindColon || word.consume_back(":");
    words.push_back(word.str());
  }
  rules.pop_back();
  return rules;
}

void writeAsClang(const Rule& rule, std::string& text) {
  constexpr size_t width = 75;
  size_t column = 0;
  for (const std::string& target : rule.targets) {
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
  for (const std::string& word : rule.prerequisites) {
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
  const auto write = [&](const std::string& word) {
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
  std::vector<Rule> rules = parse(text);
  const auto isAwkward = [](StringRef root) {
    return root.find_first_of("\\:\t\n") != StringRef::npos;
  };
  if (rules.empty() || write(rules, style) != text || isAwkward(move.from) || isAwkward(move.to))
    return std::nullopt;
  const Move escaped{escape(move.from), escape(move.to)};
  // Nothing shows whether a target came from -MT, which is written as it is and may hold spaces, or
  // from -MQ.
  const std::string targets = llvm::join(rules.front().targets, " ");
  if ((escaped.from != move.from || escaped.to != move.to || rules.front().targets.size() > 1) &&
      (mentions(targets, move.from) || mentions(targets, escaped.from)))
    return std::nullopt;
  for (Rule& rule : rules)
    for (std::string& word : llvm::concat<std::string>(rule.targets, rule.prerequisites))
      word = escaped(word);
  return write(rules, style);
}

} // namespace cairn::rebase
