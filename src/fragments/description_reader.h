// Takes from a unit's DWARF all that depends on its code. debug_stubs.h says how its lines and
// declarations lead back to the source.
#pragma once

#include "fragments/fragment.h"

namespace cairn::fragments {

/// `start` is the function's offset in its section. Nothing if LLVM did not describe the function.
Expected<std::optional<CodeDescription>> readDescription(StringRef object, uint64_t start);

} // namespace cairn::fragments
