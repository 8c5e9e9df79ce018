// A line number that a function only passes on, as `assert` does, would make every edit above it
// recompile the function. Such a *loose number* is left out of the key. The unit has an absolute
// symbol in its place, and assembly writes today's value into the code, as a linker would.
#pragma once

#include "fragments/symbols.h"

namespace llvm {
class Function;
class Use;
} // namespace llvm

namespace cairn::fragments {

/// Chooses the numbers of a function that are loose. Any choice gives code that means the same.
using LooseTest = function_ref<bool(const llvm::Function&, uint32_t)>;

/// The operand's value, if it is a number that is stored or is a call's argument.
std::optional<uint32_t> numberPassedOn(const llvm::Use& operand);

/// Puts symbols in the place of the loose numbers in a copy of `function`.
void loosenNumbers(llvm::Function& copy, const Symbol& function);

/// Resolves those symbols, and takes them out of the object.
Error bindNumbers(ElfObject& object, const SymbolTable& symbols);

} // namespace cairn::fragments
