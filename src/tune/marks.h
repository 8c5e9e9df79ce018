// The attributes by which one step of tuning tells a later one what it knew.
#pragma once

#include "support/error.h"

namespace cairn::tune {

/// On a parameter with CAIRN_SPECIALIZE. It is also the annotation in cairn/specialize.h.
constexpr StringRef askedMark = "cairn-specialize";

/// On a function that only one file could inline. The value tells files apart.
constexpr StringRef fileMark = "cairn-file";

/// On a function or a call whose `noinline` is cairn's, not the user's.
constexpr StringRef heldMark = "cairn-held";

/// On a function that can be preempted even for the calls from its own file.
constexpr StringRef interposableMark = "cairn-interposable";

/// On a function that a shared library exports, and that is weak only while it is optimized.
constexpr StringRef preemptibleMark = "cairn-preemptible";

} // namespace cairn::tune
