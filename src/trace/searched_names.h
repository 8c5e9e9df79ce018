// Which names a compile looked for on its header search path.
//
// A trace shows only whole paths. But both compilers `stat` every search folder before they open
// the source, and a name that reaches the search path is tried in at least one of them. So each
// later look-up below such a folder gives a name. Some of these were never searched for, which can
// only cost a hit. The compiler's own folders come last, so even `#include_next` tries one; a
// command without them needs a closer look.
#pragma once

#include "job/executor.h"
#include "trace/trace.h"

namespace cairn {

/// Nothing if a name may have been searched for without a trace.
std::optional<std::vector<std::string>> searchedNames(ArrayRef<Event> events, const Task& task);

} // namespace cairn
