// clang's driver, in this process.
#pragma once

#include "frontend/surroundings.h"

namespace cairn {

/// Runs the command as the clang executable would, and gives its exit status. `compilerProper`
/// gets the `-cc1` line. Has `host` decline the job if it takes any other step.
int runDriver(const Command& command, llvm::vfs::FileSystem& files, Surroundings& surroundings,
              CompileHost& host, function_ref<int(ArrayRef<std::string>)> compilerProper);

} // namespace cairn
