#include "support/depfile.h"

#include <utility>

namespace cairn {
namespace {

/// Takes one name off `text`. As in GCC's mkdeps.cc, 2N+1 backslashes before a blank stand for N
/// and the blank, and any others for themselves.
std::string takeName(StringRef& text, StringRef enders) {
  std::string name;
  while (!text.empty() && !enders.contains(text.front())) {
    const size_t backslashes = text.size() - text.ltrim('\\').size();
    const StringRef after = text.drop_front(backslashes);
    if (backslashes == 0) {
      name += text.front();
      text = text.drop_front(text.starts_with("$$") ? 2 : 1);
    } else if (after.starts_with("\n") || after.starts_with("\r\n")) {
      name.append(backslashes - 1, '\\');
      text = after.split('\n').second;
      break;
    } else if (!after.empty() && StringRef(" \t#:").contains(after.front())) {
      name.append(backslashes / 2, '\\');
      name += after.take_front(backslashes % 2);
      text = after.drop_front(backslashes % 2);
    } else {
      name.append(backslashes, '\\');
      text = after;
    }
  }
  return name;
}

} // namespace

Expected<std::vector<DepfileRule>> parseDepfile(StringRef text) {
  std::vector<DepfileRule> rules;
  DepfileRule rule;
  bool isPastColon = false;
  for (;;) {
    text = text.ltrim(" \t\r");
    // Not every generator escapes a '#', so only one that begins a line begins a comment.
    if (rule.targets.empty() && text.starts_with("#"))
      text = text.drop_until([](char letter) { return letter == '\n'; });
    const StringRef start = text;
    if (text.empty() || text.front() == '\n') {
      if (!rule.targets.empty() && !isPastColon)
        return makeError("no ':' follows '" + rule.targets.back().path + "'");
      if (!text.empty() || isPastColon)
        rules.push_back(std::exchange(rule, {}));
      if (!text.consume_front("\n"))
        return rules;
      isPastColon = false;
    } else if (!isPastColon && text.consume_front(":")) {
      isPastColon = true;
    } else if (std::string path = takeName(text, isPastColon ? " \t\r\n" : " \t\r\n:");
               !path.empty()) {
      (isPastColon ? rule.prerequisites : rule.targets)
          .push_back({std::move(path), start.drop_back(text.size()).str()});
    }
  }
}

Expected<std::vector<std::string>> prerequisitesIn(StringRef depfile) {
  CAIRN_ASSIGN(std::vector<DepfileRule> rules, parseDepfile(depfile));
  std::vector<std::string> paths;
  for (DepfileRule& rule : rules)
    for (DepfileRule::Name& name : rule.prerequisites)
      paths.push_back(std::move(name.path));
  return paths;
}

} // namespace cairn
