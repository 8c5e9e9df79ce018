// In an object of clang's, paths stand in the string sections of DWARF, and before version 5 in the
// line table's header. All else refers to them by index or by relocation. So the object of another
// checkout differs only in those strings, in addends, and in where its sections lie.
#pragma once

#include "rebase/move.h"

namespace cairn::rebase {

/// For a 64-bit little-endian ELF object that LLVM wrote. Nothing if the root stands anywhere else.
std::optional<std::string> rebaseObject(StringRef object, const Move& move);

} // namespace cairn::rebase
