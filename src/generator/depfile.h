// Dependency files, in the part of make's syntax that compilers and generators write.
#pragma once

#include "support/error.h"

#include <string>
#include <vector>

namespace cairn {

/// The prerequisites of all rules, in order. Fails on a line that is no rule.
Expected<std::vector<std::string>> parseDepfile(StringRef text);

} // namespace cairn
