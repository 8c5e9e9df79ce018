#include "rebase/messages.h"

#include <llvm/ADT/StringExtras.h>

namespace cairn::rebase {

std::optional<std::string> rebaseMessages(StringRef text, const Move& move,
                                          ArrayRef<std::string> inputs) {
  // Compilers escape other characters in some places and not in others.
  if (text.contains(move.from) && !llvm::all_of(move.from + move.to, llvm::isPrint))
    return std::nullopt;
  // A root such as /src may also stand in the middle of a name.
  std::vector<std::pair<StringRef, size_t>> occurrences;
  for (const StringRef input : inputs)
    for (size_t at = 0; (at = input.find(move.from, at)) != StringRef::npos; ++at)
      occurrences.emplace_back(input, at);

  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(move.from, at)) != StringRef::npos; ++at) {
    bool startsName = false, isInsideName = false;
    for (const auto& [input, offset] : occurrences)
      if (offset <= at && text.drop_front(at - offset).starts_with(input))
        (offset == 0 && isUnder(input, move.from) ? startsName : isInsideName) = true;
    if (isInsideName)
      continue;
    if (!startsName || at < done)
      return std::nullopt;
    (result += text.slice(done, at)) += move.to;
    done = at + move.from.size();
  }
  return result + text.drop_front(done).str();
}

} // namespace cairn::rebase
