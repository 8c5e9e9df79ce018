// One link of a program or a shared library, through a clang or GCC driver.
//
// The driver runs under the trace, so whatever it and the linker looked for is a fact: libraries,
// scripts, start files, and each place on a search path that did not hold them. Its result is
// stored like a compile's, and it leaves a link record.
#pragma once

#include "job/job.h"

namespace cairn {

/// Gives the path of the shim. A hit does not call it.
using ShimFinder = function_ref<std::string()>;

/// Gives the exit status. After an error nothing has been printed.
Expected<int> runLink(const JobContext& context, Command command, ShimFinder findShim);

/// Runs a command that cairn does not store, with tickets resolved for any linker that it starts.
/// Gives the exit status, or nothing if the caller must run the command as it is.
std::optional<int> runWithTickets(const Settings& settings, const std::string& program,
                                  ArrayRef<std::string> arguments, ShimFinder findShim);

} // namespace cairn
