// Dependency files, in the part of make's syntax that compilers and generators write.
#pragma once

#include "support/error.h"

#include <string>
#include <vector>

namespace cairn {

/// A line, which has no targets if it is blank or a comment.
struct DepfileRule {
  struct Name {
    std::string path;
    std::string spelling; ///< With its escapes.
  };

  std::vector<Name> targets;
  std::vector<Name> prerequisites;
};

/// Fails on a line that is no rule.
Expected<std::vector<DepfileRule>> parseDepfile(StringRef text);

/// The paths that all the rules depend on, in order.
Expected<std::vector<std::string>> prerequisitesIn(StringRef depfile);

} // namespace cairn
