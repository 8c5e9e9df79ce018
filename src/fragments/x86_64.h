// What assembling an object needs to know of its machine.
#pragma once

#include <llvm/BinaryFormat/ELF.h>

namespace cairn::fragments::machine {

constexpr uint16_t number = llvm::ELF::EM_X86_64;
constexpr uint8_t addressSize = 8;
constexpr uint32_t absolute32 = llvm::ELF::R_X86_64_32;
constexpr uint32_t absolute64 = llvm::ELF::R_X86_64_64;
/// Fills the gaps between functions: int3.
constexpr char trap = '\xcc';

/// Whether a relocation needs its symbol's own address, rather than a slot of the GOT.
constexpr bool isRelativeToCode(uint32_t type) {
  return type == llvm::ELF::R_X86_64_PC32 || type == llvm::ELF::R_X86_64_PLT32 ||
         type == llvm::ELF::R_X86_64_GOTOFF64;
}

} // namespace cairn::fragments::machine
