// What in a module keeps it from being cut. The front end checks the flags.
#pragma once

#include "support/error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cairn::fragments {

/// Fails with an obstacle.
Error checkModule(const llvm::Module& module);

/// Whether the assembly code in a function could act on other functions, or read a file.
bool reachesBeyondFunction(StringRef assembly);

} // namespace cairn::fragments
