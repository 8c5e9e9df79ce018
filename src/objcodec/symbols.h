// The symbol table.
//
//   Symbols = (flags info [other] [section] [value] [size])*
//
// A symbol usually lies in the section after the last one's, or where the last one ended; it often
// fills its section, and has the tail of its section's name.
#pragma once

#include "objcodec/sections.h"

namespace cairn::objcodec {

using Symbol = llvm::ELF::Elf64_Sym;

/// The section's size must be a multiple of a symbol's.
std::vector<Symbol> writeSymbols(Sections& sections, const Section& table, Writers& columns);
std::vector<Symbol> readSymbols(Sections& sections, const Section& table, Readers& columns);

} // namespace cairn::objcodec
