// A checkout that stands at another path. This folder rewrites what a compiler wrote in the one to
// what it would have written in the other. Each rewriter gives nothing where it cannot be sure.
#pragma once

#include "support/error.h"

#include <string>

namespace cairn::rebase {

/// Whether `path` is spelled as `root` or as something in it. An empty root holds nothing.
bool isUnder(StringRef path, StringRef root);

/// As StringRef::find, and several times as fast in megabytes.
size_t findText(StringRef bytes, StringRef text, size_t from);

/// Whether `root` stands anywhere in `bytes` as the start of a path.
bool mentions(StringRef bytes, StringRef root);

/// The folder that two absolute paths share. Empty if that is only "/".
StringRef commonFolder(StringRef left, StringRef right);

/// Roots are absolute, and do not end in a slash.
struct Move {
  std::string from;
  std::string to;

  bool isNone() const { return from == to; }
  /// A path outside the root stays as it is.
  std::string operator()(StringRef path) const {
    return isUnder(path, from) ? to + path.drop_front(from.size()).str() : path.str();
  }
};

} // namespace cairn::rebase
