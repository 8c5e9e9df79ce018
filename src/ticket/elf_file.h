// LLVM's ELF reader, and bytes from its structures.
#pragma once

#include "support/error.h"

#include <llvm/Object/ELF.h>

namespace cairn::elf {

using Types = llvm::object::ELF64LE;
using File = llvm::object::ELFFile<Types>;
using Section = Types::Shdr;

template <class T> StringRef bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Adds `piece` at the next multiple of 8, and gives that offset.
inline uint64_t appendAligned(std::string& file, StringRef piece) {
  file.resize(llvm::alignTo(file.size(), 8));
  file += piece;
  return file.size() - piece.size();
}

/// Ends `file` with its section table, and puts the header into the room left at its start.
inline void finishFile(std::string& file, Types::Ehdr header, ArrayRef<Section> sections) {
  header.e_shoff = appendAligned(
      file, {reinterpret_cast<const char*>(sections.data()), sections.size() * sizeof(Section)});
  file.replace(0, sizeof header, bytesOf(header));
}

} // namespace cairn::elf
