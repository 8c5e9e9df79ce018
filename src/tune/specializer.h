// Copies functions for constant arguments.
//
// Calls with the same callee and the same useful constants form a candidate. The candidate that
// saves the most for its size is copied first, until the budget for growth is spent. The calls in a
// copy are candidates in turn, which carries constants through wrappers and recursion.
#pragma once

#include "tune/findings.h"

#include <llvm/IR/PassManager.h>

namespace cairn::tune {

/// It uses the profile if the module has one. `simplify` folds the constants in a new copy.
std::vector<Specialization> specialize(llvm::Module& module,
                                       llvm::FunctionAnalysisManager& analyses,
                                       llvm::FunctionPassManager simplify);

} // namespace cairn::tune
