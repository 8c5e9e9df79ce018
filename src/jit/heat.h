// Makes unoptimised code tell when it has become hot.
#pragma once

namespace llvm {
class Constant;
class Function;
} // namespace llvm

namespace cairn::jit {

/// Counts the body's calls and the turns of its loops, until they reach `hotHeat`.
void countHeat(llvm::Function& body, llvm::Constant& stub);

} // namespace cairn::jit
