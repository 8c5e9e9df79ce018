// Adds strings, addresses, lists and line programs to the DWARF sections of an object that has one
// compile unit, of version 4 or 5. What the sections hold already stays where it is.
#pragma once

#include "fragments/fragment.h"
#include "fragments/object_merger.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/BinaryFormat/Dwarf.h>

namespace cairn::fragments {

/// Bytes of a section, with the relocations in them.
struct Contents {
  std::string bytes;
  std::vector<ElfRelocation> relocations;

  void fixed(uint64_t value, unsigned size);
  void uleb(uint64_t value);
  void sleb(int64_t value);
  void address(const Address& target);
  void offset(const Address& target); ///< Into another debug section.
  void patch32(size_t position, uint32_t value);
};

/// An attribute's value that stands in another section: an index in DWARF 5, and else an address
/// or an offset.
struct Indirect {
  llvm::dwarf::Form form;
  std::variant<uint32_t, Address> value;
};

struct CodeSpan {
  Address start;
  uint32_t size = 0;
};

/// A row of the line table.
struct BoundRow {
  uint32_t advance;
  uint32_t file;
  uint32_t line;
  uint16_t column;
  uint8_t flags;
};

class DwarfSections {
public:
  DwarfSections(ObjectMerger& merger, unsigned version);

  Indirect string(StringRef text);
  Indirect address(const Address& target);
  Indirect ranges(const Address& function, ArrayRef<CodeRange> ranges);
  Indirect ranges(ArrayRef<CodeSpan> spans);
  Indirect locations(const Address& function, ArrayRef<LocationRange> locations);
  void addLines(const CodeSpan& function, ArrayRef<BoundRow> rows);

  /// Where the compile unit finds the tables of DWARF 5.
  std::vector<std::pair<llvm::dwarf::Attribute, Address>> bases();

  /// Takes a section's contents out of the object, for `replace` to put others in their place.
  Contents take(StringRef name);
  void replace(StringRef name, Contents contents);
  void finish();

private:
  /// Range or location lists.
  struct Lists {
    StringRef section;
    llvm::dwarf::Form form;
    Contents contents;
    std::vector<uint32_t> starts;
  };

  SectionIndex indexOf(StringRef name);
  Address placeIn(StringRef name, uint64_t offset);
  uint32_t addressIndex(const Address& target);
  Indirect beginList(Lists& lists);
  void setBase(Lists& lists, const Address& base);
  void addRange(Lists& lists, const CodeRange& range);
  void endList(Lists& lists) const;
  void finishLists(Lists& lists);
  void finishTable(StringRef name, Contents contents);

  ObjectMerger& merger_;
  bool isIndexed_;
  llvm::StringMap<SectionIndex> sections_;
  Contents strings_;
  Contents stringOffsets_;
  Contents addresses_;
  Contents lines_;
  Lists ranges_;
  Lists locations_;
  llvm::StringMap<Indirect> knownStrings_;
  llvm::DenseMap<std::pair<SymbolIndex, uint64_t>, uint32_t> knownAddresses_;
};

} // namespace cairn::fragments
