// Loops, as far as they can be seen without an analysis.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/CFG.h>

namespace cairn::ir {

/// Each leads from its first block back to its second.
inline auto backEdgesOf(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> edges;
  llvm::FindFunctionBackedges(function, edges);
  return edges;
}

inline bool hasLoop(const llvm::Function& function) { return !backEdgesOf(function).empty(); }

} // namespace cairn::ir
