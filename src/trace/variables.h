// The environment variables that a compile asked for, as facts.
//
// A fact holds the value in cairn's own environment. A process either inherited that value, or got
// another from the driver, whose inputs are all recorded.
#pragma once

#include "job/compile_plan.h"
#include "job/fact.h"
#include "trace/trace.h"

namespace cairn {

/// Leaves out those that the key or another fact covers, and those that cannot change the result.
void recordVariables(ArrayRef<Event> events, CompilerFamily family, FactRecorder& recorder);

} // namespace cairn
