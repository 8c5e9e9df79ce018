// Turns the addresses on a crashed program's stack into functions and lines.
#pragma once

#include "support/error.h"

namespace cairn::jit {

/// `trail` is the text of Mail::Crashed. `objectAt` knows the code on the board.
std::string reportCrash(int signal, StringRef trail, StringRef image,
                        function_ref<std::optional<std::string>(uint64_t)> objectAt);

} // namespace cairn::jit
