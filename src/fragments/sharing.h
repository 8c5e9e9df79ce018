// Decides which functions are copied into the units of their callers, and which initialisers into
// those of their readers. Whatever is shared becomes part of those units' keys: too little costs
// inlining, and too much makes an edit recompile more than it must.
#pragma once

#include "fragments/symbols.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace cairn::fragments {

/// Roughly how many instructions this one is worth once locals are in registers.
uint32_t weightOf(const llvm::Instruction& instruction);

/// Sets every reference's `sharing`. Copies never lead back to themselves.
void decideSharing(SymbolTable& symbols);

/// Of all that a function's unit holds. The sharing must have been decided.
const Digest& closureOf(Symbol& symbol);

} // namespace cairn::fragments
