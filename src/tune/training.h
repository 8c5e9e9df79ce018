// Runs the user's training command on the instrumented program.
#pragma once

#include "support/error.h"

#include <string>

namespace cairn::tune {

/// The flags that link LLVM's profile runtime. `tools` is the folder of clang.
Expected<std::vector<std::string>> profileRuntime(const std::string& tools);

/// Gives the profile. The copy lies beside `original` while it runs, where it finds the same
/// libraries and files; or else in `scratch`.
Expected<std::string> train(StringRef command, StringRef instrumented, const std::string& original,
                            const std::string& scratch);

} // namespace cairn::tune
