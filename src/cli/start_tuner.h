// `cairn tune`.
#pragma once

#include "tune/tune.h"

namespace cairn {

/// Becomes the private tuner, which needs LLVM's shared library. Returns only on failure.
Error startTuner(const tune::Request& request);

} // namespace cairn
