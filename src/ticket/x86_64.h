// What a ticket must know of its machine. Objects for any other stay ordinary files.
#pragma once

#include <llvm/BinaryFormat/ELF.h>

namespace cairn {

constexpr uint16_t ticketMachine = llvm::ELF::EM_X86_64;
constexpr uint32_t pointerRelocation = llvm::ELF::R_X86_64_64;
constexpr uint32_t shortRelocation = llvm::ELF::R_X86_64_PC32;

} // namespace cairn
