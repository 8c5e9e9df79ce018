// Small questions about control flow.
#pragma once

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/CFG.h>

namespace cairn::tune {

inline bool hasLoop(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

inline double runsPerCall(const llvm::BasicBlock& block,
                          const llvm::BlockFrequencyInfo& frequencies) {
  return static_cast<double>(frequencies.getBlockFreq(&block).getFrequency()) /
         static_cast<double>(frequencies.getEntryFreq().getFrequency());
}

} // namespace cairn::tune
