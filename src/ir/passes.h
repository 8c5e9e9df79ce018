// What it takes to run LLVM's passes on the IR.
#pragma once

#include "support/error.h"

#include <llvm/Analysis/CGSCCPassManager.h>
#include <llvm/Analysis/LoopAnalysisManager.h>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace cairn::ir {

/// They refer to each other, and must end in the opposite of this order.
struct Analyses {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager groups;
  llvm::ModuleAnalysisManager modules;

  /// Adds the builder's analyses to those that have been registered by hand.
  void takeFrom(llvm::PassBuilder& builder);
  /// No result is used from before the run or outlives it, so a module may be changed by hand
  /// between two.
  void run(llvm::ModulePassManager passes, llvm::Module& module);
};

/// Sets one of LLVM's own options, as -mllvm does.
void setOption(StringRef name, StringRef value);

} // namespace cairn::ir
