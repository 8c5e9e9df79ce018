// What precompiled headers and modules make a traced compiler depend on, and no call shows.
#pragma once

#include "job/executor.h"
#include "trace/trace.h"

namespace cairn {

/// Spoils the result of a compile that built an implicit Clang module. Call it before the events
/// are taken for outputs.
void refuseModuleCache(ArrayRef<Event> events, FactRecorder& recorder);

/// GCC notes in a module when it was built, which no importer reads. Drops that look at the clock.
void excuseBuildTime(std::vector<Event>& events, ArrayRef<OutputFile> outputs);

/// Clang compares the sizes and times that such files note of their inputs with the present ones.
void recordSizesAndTimes(ArrayRef<Event> events, const Task& task, ArrayRef<OutputFile> outputs,
                         FactRecorder& recorder);

/// Whether the search path can show in other ways than in what an #include finds.
bool showsSearchPath(ArrayRef<Event> events, ArrayRef<OutputFile> outputs);

} // namespace cairn
