// Keeps what optimizing a whole program could lose of the way that its files were linked.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace cairn::tune {

/// - A shared library's export can be preempted for every file but its own, so one that another
///   file calls becomes weak, which no pass looks into. So does each with the `interposableMark`.
/// - An inline function whose every call was inlined may have no definition anywhere. It gets one,
///   since the tuned program inlines other calls.
void protectLinkage(llvm::Module& module);

/// After the last pass.
void restoreLinkage(llvm::Module& module);

} // namespace cairn::tune
