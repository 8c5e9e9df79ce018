// A command that both compiles and links, run as a compile job for each source and then a link job.
// So an edit recompiles one source, from its checkpoint, and the link record has every compile.
//
// The driver would give the objects random names in the temporary folder. Here their names follow
// from the directory and the output, so that the steps keep their keys. Nothing is printed until
// all steps have succeeded, and whatever might differ from the whole command's behaviour is left to
// that command: any failure, and any message of the driver or the linker.
#pragma once

#include "link/link_job.h"

namespace cairn {

using CompileRunner = function_ref<Expected<int>(const JobContext&, Command)>;

/// Gives the exit status. It counts as a hit if every step was one. After an error nothing has been
/// printed.
Expected<int> runCompileAndLink(const JobContext& context, const Command& command,
                                CompileRunner compile, ShimFinder findShim);

} // namespace cairn
