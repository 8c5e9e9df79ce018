// Paths in a compiler's diagnostics.
#pragma once

#include "rebase/move.h"

namespace cairn::rebase {

/// Rewrites the names of `inputs` in diagnostics whose lines were not wrapped. Nothing if the root
/// stands anywhere else in them.
std::optional<std::string> rebaseMessages(StringRef text, const Move& move,
                                          ArrayRef<std::string> inputs);

} // namespace cairn::rebase
