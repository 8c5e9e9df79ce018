// Finds the code that seldom runs, and has it optimized for size.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/BasicBlock.h>
#include <llvm/IR/PassManager.h>

namespace cairn::tune {

/// A branch that is this many times less likely than another leads to cold code. LLVM gives the
/// unexpected side of __builtin_expect half of that chance.
constexpr uint64_t coldOdds = 1000;
/// A block that runs this often in a call is not cold, however unlikely the branch to it: the exit
/// of a long loop, for one.
constexpr double usualRuns = 0.25;

/// The blocks that must end in a `cold` or `noreturn` call or a trap, and those that only an
/// exception or an unexpected branch leads to.
llvm::DenseSet<const llvm::BasicBlock*> findColdBlocks(llvm::Function& function,
                                                       llvm::FunctionAnalysisManager& analyses);

/// For a module with no profile. Afterwards branch weights lead away from every cold block, loops
/// in them stay rolled, and the functions that only they call are `cold`.
void markColdCode(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);

/// For a module with a profile.
void markUnusedFunctions(llvm::Module& module);

} // namespace cairn::tune
