// A relocatable ELF file, as far as its meaning goes: no offsets, and no tables that follow from
// the rest (names, groups, relocation sections).
#pragma once

#include "support/error.h"

#include <llvm/Support/Compression.h>

#include <string>
#include <variant>
#include <vector>

namespace cairn::fragments {

using SectionIndex = uint32_t;
using SymbolIndex = uint32_t;

struct ElfRelocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  std::optional<SymbolIndex> symbol;
  int64_t addend = 0;

  static auto fields(auto& self) {
    return std::tie(self.offset, self.type, self.symbol, self.addend);
  }
};

struct ElfGroup {
  std::string signature;
  uint32_t flags = 0;

  static auto fields(auto& self) { return std::tie(self.signature, self.flags); }
};

struct ElfSection {
  std::string name;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t alignment = 1;
  uint64_t entrySize = 0;
  std::optional<ElfGroup> group;
  std::optional<SectionIndex> linkedTo; ///< With SHF_LINK_ORDER.
  std::string bytes;
  uint64_t zeros = 0; ///< The size of an SHT_NOBITS section.
  std::vector<ElfRelocation> relocations;

  uint64_t size() const { return bytes.size() + zeros; }
  static auto fields(auto& self) {
    return std::tie(self.name, self.type, self.flags, self.alignment, self.entrySize, self.group,
                    self.linkedTo, self.bytes, self.zeros, self.relocations);
  }
};

enum class SymbolPlace : uint8_t { Undefined, Section, Absolute, Common };
constexpr SymbolPlace lastOf(SymbolPlace) { return SymbolPlace::Common; }

/// One that is all defaults is not written.
struct ElfSymbol {
  std::string name;
  uint8_t binding = 0;
  uint8_t type = 0;
  uint8_t visibility = 0;
  SymbolPlace place = SymbolPlace::Undefined;
  SectionIndex section = 0;
  uint64_t value = 0;
  uint64_t size = 0;
  bool isAddressSignificant = false; ///< Listed in .llvm_addrsig.

  static auto fields(auto& self) {
    return std::tie(self.name, self.binding, self.type, self.visibility, self.place, self.section,
                    self.value, self.size, self.isAddressSignificant);
  }
};

struct ElfObject {
  uint8_t osAbi = 0;
  bool listsSignificantAddresses = false;
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;

  static auto fields(auto& self) {
    return std::tie(self.osAbi, self.listsSignificantAddresses, self.sections, self.symbols);
  }
};

/// Reads what LLVM wrote, without the sections that `isWanted` refuses and the symbols in them.
Expected<ElfObject> readElf(StringRef file, function_ref<bool(StringRef)> isWanted);

/// As -gz does.
void compressDebugSections(ElfObject& object, llvm::DebugCompressionType type);

std::string writeElf(const ElfObject& object);

} // namespace cairn::fragments
