// What assembling an object needs to know of its machine.
#pragma once

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/TargetParser/Triple.h>

namespace cairn::fragments::machine {

constexpr uint16_t number = llvm::ELF::EM_X86_64;
constexpr uint8_t addressSize = 8;
constexpr uint32_t absolute32 = llvm::ELF::R_X86_64_32;
constexpr uint32_t absolute64 = llvm::ELF::R_X86_64_64;
/// Fills the gaps between functions: int3.
constexpr char trap = '\xcc';

inline bool matches(const llvm::Triple& target) {
  return target.getArch() == llvm::Triple::x86_64 && !target.isX32();
}

/// How many bytes a relocation fills with its symbol's value, or 0 if it does anything else.
constexpr unsigned sizeOfAbsolute(uint32_t type) {
  switch (type) {
  case llvm::ELF::R_X86_64_64:
    return 8;
  case llvm::ELF::R_X86_64_32:
  case llvm::ELF::R_X86_64_32S:
    return 4;
  case llvm::ELF::R_X86_64_16:
    return 2;
  case llvm::ELF::R_X86_64_8:
    return 1;
  default:
    return 0;
  }
}

/// Whether a relocation needs its symbol's own address, rather than a slot of the GOT.
constexpr bool isRelativeToCode(uint32_t type) {
  return type == llvm::ELF::R_X86_64_PC32 || type == llvm::ELF::R_X86_64_PLT32 ||
         type == llvm::ELF::R_X86_64_GOTOFF64;
}

} // namespace cairn::fragments::machine
