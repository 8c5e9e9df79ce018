// Assembly code, which can define and use symbols unseen by the IR.
#pragma once

#include "support/error.h"

#include <vector>

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace cairn::ir {

/// The code that the instruction runs, if it is inline assembly.
std::optional<StringRef> assemblyOf(const llvm::Instruction& instruction);

/// All that could be a symbol's name.
std::vector<StringRef> wordsOf(StringRef assembly);

/// Whether it has code outside functions. A `.globl` for a name that the module does not know is
/// not counted: libstdc++'s <iostream> has one, to make the linker take the library's initialiser.
bool hasTopLevelAssembly(const llvm::Module& module);

} // namespace cairn::ir
