#include "rebase/move.h"

#include <llvm/ADT/StringExtras.h>

#include <cstring>

namespace cairn::rebase {
namespace {

bool isNamePart(char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '-'; }

} // namespace

bool isUnder(StringRef path, StringRef root) {
  return !root.empty() && path.consume_front(root) && (path.empty() || path.front() == '/');
}

size_t findText(StringRef bytes, StringRef text, size_t from) {
  const StringRef rest = bytes.substr(from);
  const void* found = ::memmem(rest.data(), rest.size(), text.data(), text.size());
  return found == nullptr ? StringRef::npos : static_cast<const char*>(found) - bytes.data();
}

bool mentions(StringRef bytes, StringRef root) {
  // GCC puts a string this short right behind the bytes of another attribute.
  const bool mayFollowAnything = root.size() < 4;
  for (size_t at = 0; !root.empty() && (at = findText(bytes, root, at)) != StringRef::npos; ++at) {
    const size_t end = at + root.size();
    if ((mayFollowAnything || at == 0 || !isNamePart(bytes[at - 1])) &&
        (end == bytes.size() || !isNamePart(bytes[end])))
      return true;
  }
  return false;
}

StringRef commonFolder(StringRef left, StringRef right) {
  while (!left.empty() && !isUnder(right, left))
    left = left.take_front(left.rfind('/') == StringRef::npos ? 0 : left.rfind('/'));
  return left;
}

} // namespace cairn::rebase
