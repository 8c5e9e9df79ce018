// LLVM's ELF reader, and the last steps of writing an ELF file.
#pragma once

#include "support/bytes.h"

#include <llvm/Object/ELF.h>

namespace cairn::elf {

using Types = llvm::object::ELF64LE;
using File = llvm::object::ELFFile<Types>;
using Section = Types::Shdr;

/// Visits each symbol that is not local, in order.
inline Error forEachGlobal(const File& file,
                           function_ref<void(StringRef name, const Types::Sym&)> visit) {
  CAIRN_ASSIGN(const auto sections, file.sections());
  for (const Section& section : sections) {
    if (section.sh_type != llvm::ELF::SHT_SYMTAB)
      continue;
    CAIRN_ASSIGN(const StringRef names, file.getStringTableForSymtab(section, sections));
    CAIRN_ASSIGN(const auto symbols, file.symbols(&section));
    for (const Types::Sym& symbol : symbols) {
      if (symbol.getBinding() == llvm::ELF::STB_LOCAL)
        continue;
      CAIRN_ASSIGN(const StringRef name, symbol.getName(names));
      visit(name, symbol);
    }
  }
  return Error::success();
}

/// Adds `piece` at the next multiple of 8, and gives that offset.
inline uint64_t appendAligned(std::string& file, StringRef piece) {
  file.resize(llvm::alignTo(file.size(), 8));
  file += piece;
  return file.size() - piece.size();
}

/// Ends `file` with its section table, and puts the header into the room left at its start.
inline void finishFile(std::string& file, Types::Ehdr header, ArrayRef<Section> sections) {
  header.e_shoff = appendAligned(file, bytesOfAll(sections));
  file.replace(0, sizeof header, bytesOf(header));
}

} // namespace cairn::elf
