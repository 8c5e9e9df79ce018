#include "generator/depfile.h"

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

Expected<std::vector<std::string>> parseDepfile(StringRef text) {
  std::vector<std::string> prerequisites;
  std::string target;
  bool isPastColon = false;
  for (;;) {
    text = text.ltrim(" \t\r");
    // Not every generator escapes a '#', so only one that begins a line begins a comment.
    if (target.empty() && text.starts_with("#"))
      text = text.drop_until([](char letter) { return letter == '\n'; });
    if (text.empty() || text.front() == '\n') {
      if (!target.empty() && !isPastColon)
        return makeError("no ':' follows '" + target + "'");
      if (!text.consume_front("\n"))
        return prerequisites;
      target.clear();
      isPastColon = false;
    } else if (!isPastColon && text.consume_front(":")) {
      isPastColon = true;
    } else if (std::string name = takeName(text, isPastColon ? " \t\r\n" : " \t\r\n:");
               !name.empty()) {
      (isPastColon ? prerequisites.emplace_back() : target) = std::move(name);
    }
  }
}

} // namespace cairn
