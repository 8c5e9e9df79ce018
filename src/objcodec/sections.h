// An object's section table, and what the codecs of its sections share.
//
//   Layout = fileSize elfHeader:64 (shape [fields] link info offset)*
//   Sizes  = size*
//
// Sections that agree in role, type, flags, address, alignment and entry size have one shape, whose
// fields follow its first use. Links and offsets are coded against what compilers nearly always
// choose, and names are references (see string_table.h).
#pragma once

#include "objcodec/string_table.h"

#include <llvm/BinaryFormat/ELF.h>

#include <map>

namespace cairn::objcodec {

/// How a section's bytes are coded.
enum class Role : uint8_t {
  Code,
  Data,
  Lines,
  Sparse, ///< Zeros for relocations to fill, after a header.
  Names,
  DebugStrings,
  Abbreviations,
  Group,
  Symbols,
  CodeRelocations,
  DebugRelocations,
  SymbolList,
  Frames,
  StringOffsets, ///< Of a .dwo file, which has no relocations.
  Dies,
  TypeDies, ///< DWARF 4's .debug_types.
  Locations,
  Ranges,
  OldLocations, ///< As DWARF 4 has them.
  OldRanges,
};
constexpr Role lastRole = Role::OldRanges;

/// Sections that others refer into. They are stored as they are, and read first.
constexpr std::optional<Column> tableColumn(Role role) {
  switch (role) {
  case Role::Names:
    return Column::Names;
  case Role::DebugStrings:
    return Column::DebugStrings;
  case Role::Abbreviations:
    return Column::Abbreviations;
  default:
    return std::nullopt;
  }
}

/// For the roles whose bytes are kept as they are.
constexpr Column plainColumn(Role role) {
  return role == Role::Code ? Column::Code : role == Role::Lines ? Column::Lines : Column::Data;
}

/// Where a decoder puts a section. It may also overwrite the `sectionSlack` bytes that follow.
using Room = llvm::MutableArrayRef<char>;
constexpr size_t sectionSlack = 32;

struct Section {
  llvm::ELF::Elf64_Shdr header{};
  Role role = Role::Data;
  uint32_t nameOrdinal = StringTable::none;
  StringRef bytes; ///< While decoding, only tables have them.

  uint64_t fileSize() const { return header.sh_type == llvm::ELF::SHT_NOBITS ? 0 : header.sh_size; }
};

class Sections {
public:
  /// Nothing unless `object` is a relocatable 64-bit little-endian ELF file with sound bounds.
  static std::optional<Sections> parse(StringRef object);
  /// The names and tables come first, since symbols lean on them. The layout holds the roles, and
  /// so comes last.
  void writeNames(Writers& columns);
  void writeLayout(Writers& columns) const;
  static std::optional<Sections> read(Readers& columns);

  /// The numbers of the sections that have bytes, by offset. `all.size()` stands for the section
  /// table itself.
  std::vector<uint32_t> inFileOrder() const;
  /// These are empty if the section is not a table.
  StringRef tableBytes(uint32_t section) const;
  StringTable& stringsIn(uint32_t section);
  /// The number of the first section with this role, or 0.
  uint32_t find(Role role) const;

  uint64_t fileSize = 0;
  llvm::ELF::Elf64_Ehdr header{};
  std::vector<Section> all;

private:
  bool hasSoundHeader() const;
  bool holds(uint64_t offset, uint64_t size) const {
    return offset <= fileSize && size <= fileSize - offset;
  }

  std::map<uint32_t, StringTable> strings_;
};

} // namespace cairn::objcodec
