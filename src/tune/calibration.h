// Keeps the scale of the profile through LLVM's passes.
//
// LLVM derives a block's count from its function's entry count and the odds of the branches. Jump
// threading guesses some odds anew, and one wrong exit from a long loop, as in an interpreter,
// makes the whole loop seem a thousand times colder. So instructions carry their true counts, as
// anchors.
#pragma once

#include <llvm/IR/PassManager.h>

namespace cairn::tune {

void placeAnchors(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);

/// Scales each function's entry count to fit the anchors of the code that is now in it alone, and
/// removes them.
void fitToAnchors(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);

} // namespace cairn::tune
