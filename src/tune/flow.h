// How often code runs, by the profile or by LLVM's guess.
#pragma once

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/Module.h>

namespace cairn::tune {

inline double runsPerCall(const llvm::BasicBlock& block,
                          const llvm::BlockFrequencyInfo& frequencies) {
  return static_cast<double>(frequencies.getBlockFreq(&block).getFrequency()) /
         static_cast<double>(frequencies.getEntryFreq().getFrequency());
}

/// Visits each instruction with its count in the profile.
inline void forEachCounted(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                           llvm::function_ref<void(llvm::Instruction&, uint64_t)> visit) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration())
      continue;
    const llvm::BlockFrequencyInfo& frequencies =
        analyses.getResult<llvm::BlockFrequencyAnalysis>(function);
    for (llvm::BasicBlock& block : function) {
      const uint64_t count = frequencies.getBlockProfileCount(&block).value_or(0);
      for (llvm::Instruction& instruction : block)
        visit(instruction, count);
    }
  }
}

} // namespace cairn::tune
