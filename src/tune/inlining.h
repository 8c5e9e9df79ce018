// Holds LLVM's inliner back where seeing the whole program would lead it astray.
#pragma once

namespace llvm {
class CallBase;
class Module;
} // namespace llvm

namespace cairn::tune {

/// Keeps calls to all but tiny functions of other files as calls. Without a profile, inlining them
/// makes a program much larger and hardly faster.
void holdCallsBetweenFiles(llvm::Module& module);
/// False if the call was not held.
bool release(llvm::CallBase& call);
void releaseCalls(llvm::Module& module);

/// Keeps functions with loops, and those that ask to be specialized, whole for the specializer.
void holdCandidates(llvm::Module& module);
void releaseCandidates(llvm::Module& module);

} // namespace cairn::tune
