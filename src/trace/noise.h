// Calls that say nothing about a compile's result, and would only keep it from being reused.
#pragma once

#include "job/compile_plan.h"
#include "trace/trace.h"

namespace cairn {

void dropNoise(std::vector<Event>& events, const CompilePlan& plan, Stage stage);

} // namespace cairn
