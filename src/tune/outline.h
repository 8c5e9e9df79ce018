// Reads how often each block of a module runs.
#pragma once

#include "tune/findings.h"

#include <llvm/IR/PassManager.h>

namespace cairn::tune {

/// One for each function that the module defines.
std::vector<Outline> outline(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);

} // namespace cairn::tune
