// The counts of a training run, in LLVM's indexed format.
#pragma once

#include "support/error.h"

#include <string>

namespace cairn::tune {

/// Adds up the raw profiles in a folder. Nothing if there are none, or if they counted nothing.
Expected<std::optional<std::string>> mergeProfiles(const std::string& folder);

/// Whether two profiles of one program differ no more than addresses, clocks and threads make two
/// equal runs differ.
bool areAlike(StringRef earlier, StringRef later);

} // namespace cairn::tune
