// Changes to the IR that clang's front end has made, before its back end gets it.
#pragma once

#include "support/error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cairn {

/// What is taken out is not freed: the process is about to end.
void emptyModule(llvm::Module& module);

/// Rewrites the source locations that the module carries for inline assembly and for calls.
void renumberLocations(llvm::Module& module, function_ref<uint64_t(uint64_t)> renumber);

} // namespace cairn
