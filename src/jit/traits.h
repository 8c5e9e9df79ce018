// Finds what a running program's data and stack have come to depend on.
#pragma once

#include "jit/outline.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cairn::jit {

/// Layouts, enumerators, signatures, and what is named by its order, from full debug info.
std::vector<Trait> surveyTypes(const llvm::Module& module);

/// The code that a program runs only at its start. Statics must have their lasting names.
std::vector<Trait> surveyStart(const llvm::Module& module, StringRef source);

} // namespace cairn::jit
