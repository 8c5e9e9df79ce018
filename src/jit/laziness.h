// Which functions can be compiled alone, be reached through a stub, and have several bodies.
#pragma once

#include "jit/prepared_module.h"

namespace cairn::jit {

/// Where clang puts the functions that initialise globals.
constexpr StringRef startupSection = ".text.startup";

/// Whether assembly code defines things for the whole file, or names one of its statics.
bool isTiedByAssembly(const llvm::Module& module);

/// Fills in `lazy` and `labelTables`.
void findLazyFunctions(PreparedModule& prepared);

} // namespace cairn::jit
