// Relocations, which are a third of an object with debug info. Those of code and data have four
// columns, and those of debug info four more.
//
//   places  = the difference to the last place in the section
//   types   = 2 * type + hasSymbol            no symbol follows if it is the last one again
//   symbols = distance | 0 difference         to its last use, or to the last new symbol
//   addends = addend | difference | nothing   for a section's symbol, to its last addend; for one
//                                             of debug strings, a reference instead
#pragma once

#include "objcodec/recency.h"
#include "objcodec/symbols.h"

namespace cairn::objcodec {

using Relocation = llvm::ELF::Elf64_Rela;

/// What encoder and decoder both know of a symbol.
struct RelocationTarget {
  StringTable* strings = nullptr;
  uint64_t lastAddend = 0;
  bool isSection = false;
};

struct RelocationColumns {
  Column places, types, symbols, addends;
};

/// Each of these two serves all sections of one role.
class RelocationWriter {
public:
  RelocationWriter(Role role, Sections& sections, ArrayRef<Symbol> symbols);

  /// False, with nothing written, unless they are whole relocations of known symbols.
  bool write(StringRef bytes, Writers& columns);

private:
  RelocationColumns names_;
  std::vector<RelocationTarget> targets_;
  UseDistances distances_;
  uint64_t symbol_ = 0;
  uint64_t newest_ = 0;
  uint32_t string_ = StringTable::none;
};

class RelocationReader {
public:
  RelocationReader(Role role, Sections& sections, ArrayRef<Symbol> symbols, Readers& columns);

  void beginSection() { place_ = 0; }
  /// Fills `room` with the section's next relocations.
  bool read(Room room);

private:
  Readers& columns_;
  RelocationColumns names_;
  std::vector<RelocationTarget> targets_;
  UseHistory history_;
  uint64_t place_ = 0;
  uint64_t symbol_ = 0;
  uint64_t newest_ = 0;
  uint32_t string_ = StringTable::none;
};

} // namespace cairn::objcodec
