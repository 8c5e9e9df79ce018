// Calls that say nothing about a compile's result, and would only keep it from being reused.
#pragma once

#include "job/compile_plan.h"
#include "trace/trace.h"

namespace cairn {

/// Whether the path is one that the kernel makes up: under /dev, /proc or /sys.
bool isKernelPath(StringRef path);

void dropNoise(std::vector<Event>& events, const CompilePlan& plan);

} // namespace cairn
