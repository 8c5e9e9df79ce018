// What a generator is made of: its file, the interpreter if it is a script, and its libraries.
//
// The dynamic loader is asked, as `ldd` asks it. The shim is not used: any program may be a
// generator, and one that prints its environment or closes its descriptors would notice it.
#pragma once

#include "job/execution.h"

namespace cairn {

/// Also records where the loader looked in vain, and which interpreter PATH yields.
Expected<std::vector<ProgramFile>> findProgramFiles(const std::string& program,
                                                    FactRecorder& recorder);

} // namespace cairn
