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

bool mentions(StringRef bytes, StringRef root) {
  // GCC puts a string this short right behind the bytes of another attribute.
  const bool mayFollowAnything = root.size() < 4;
  for (const char* next = bytes.begin(); !root.empty(); ++next) {
    next = static_cast<const char*>(::memmem(next, bytes.end() - next, root.data(), root.size()));
    if (next == nullptr)
      break;
    const char* const end = next + root.size();
    if ((mayFollowAnything || next == bytes.begin() || !isNamePart(next[-1])) &&
        (end == bytes.end() || !isNamePart(*end)))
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
