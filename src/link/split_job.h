// A command with several sources, or one that also links, run in steps: a compile job for each
// source, and then any link job. So an edit recompiles one source, from its checkpoint, and the
// link record has every compile.
//
// Nothing is printed until all steps have succeeded, and whatever might differ from the whole
// command's behaviour is left to that command: any failure, and any message of the driver or the
// linker. It counts as one job, which is a hit if every step was one.
#pragma once

#include "link/link_job.h"

namespace cairn {

using CompileRunner = function_ref<Expected<int>(const JobContext&, Command)>;

/// Gives the exit status. After an error nothing has been printed.
Expected<int> runSeveralCompiles(const JobContext& context, const Command& command,
                                 CompileRunner compile);

/// The same for a command that links. Its driver would give the objects random names in the
/// temporary folder. Here they follow from the directory and the output, so that the steps keep
/// their keys.
Expected<int> runCompileAndLink(const JobContext& context, const Command& command,
                                CompileRunner compile, ShimFinder findShim);

} // namespace cairn
