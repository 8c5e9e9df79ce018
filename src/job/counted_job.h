// What surrounds every job: opening the store before it, and counting it afterwards as exactly one
// of hit, miss and bypass.
#pragma once

#include "job/job.h"

namespace cairn {

/// Gives the exit status of `job`, or nothing if the caller must now run the real command.
std::optional<int> runCounted(const Settings& settings, ArrayRef<std::string> arguments,
                              function_ref<Expected<int>(const JobContext&)> job);

} // namespace cairn
