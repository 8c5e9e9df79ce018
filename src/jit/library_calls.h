// Calls into the C library that are not in the IR, since LLVM's passes add them.
#pragma once

#include "jit/prepared_module.h"

namespace cairn::jit {

/// Declares the functions of libm that the code generator may call, and fills in `implied`.
void declareImpliedCalls(PreparedModule& prepared);

/// The optimiser makes no call to `strlen` out of a loop in `strlen`, but it goes by the name, and
/// a body has another.
void protectOwnLibraryFunctions(llvm::Module& module);

} // namespace cairn::jit
