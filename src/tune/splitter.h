// Splits functions into pieces after register allocation, so that a piece needs no frame and no
// call. LLVM's basic-block sections give each piece its unwind table, its exception table and its
// range in the debug info.
#pragma once

#include "tune/tiers.h"

namespace llvm {
class Pass;
} // namespace llvm

namespace cairn::tune {

/// It takes the place of LLVM's own splitter, which knows two tiers and needs a profile. Without
/// `thresholds` it goes by branch weights. It adds every piece to `pieces`.
llvm::Pass* makeSplitter(std::optional<Thresholds> thresholds, std::vector<Piece>& pieces);

} // namespace cairn::tune
