// Both compilers break a depfile's lines by the lengths of its paths, so it is written anew.
#pragma once

#include "rebase/move.h"

namespace cairn::rebase {

enum class DepfileStyle : uint8_t { Clang, Gcc };

/// Nothing unless writing `text` anew with no move gives `text` again.
std::optional<std::string> rebaseDepfile(StringRef text, const Move& move, DepfileStyle style);

} // namespace cairn::rebase
