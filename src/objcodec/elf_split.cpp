#include "objcodec/dies.h"
#include "objcodec/elf_columns.h"
#include "objcodec/lists.h"
#include "objcodec/relocations.h"
#include "objcodec/small_sections.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::objcodec {
namespace {

class Splitter {
public:
  explicit Splitter(Sections sections)
      : sections_(std::move(sections)),
        abbreviations_(sections_.tableBytes(sections_.find(Role::Abbreviations))) {}

  /// Nothing if sections overlap.
  std::optional<ElfColumns> run() {
    const std::vector<uint32_t> order = sections_.inFileOrder();
    if (!liesApart(order))
      return std::nullopt;
    sections_.writeNames(columns_);
    const std::vector<Symbol> symbols = writeSymbolTable();
    code_.emplace(Role::CodeRelocations, sections_, symbols);
    debug_.emplace(Role::DebugRelocations, sections_, symbols);
    for (const uint32_t number : order) {
      if (number == sections_.all.size())
        continue;
      Section& section = sections_.all[number];
      if (!write(section, number)) {
        section.role = Role::Data;
        columns_[Column::Data].bytes(section.bytes);
      }
    }
    sections_.writeLayout(columns_);
    return gather();
  }

private:
  bool liesApart(ArrayRef<uint32_t> order) const {
    uint64_t end = 0;
    return llvm::all_of(order, [&](uint32_t number) {
      if (number == sections_.all.size())
        return true;
      const Section& section = sections_.all[number];
      const uint64_t offset = section.header.sh_offset;
      return std::exchange(end, offset + section.fileSize()) <= offset;
    });
  }

  /// Leaves at most one section with the role of Symbols.
  std::vector<Symbol> writeSymbolTable() {
    const uint32_t first = sections_.find(Role::Symbols);
    for (auto [number, section] : llvm::enumerate(sections_.all))
      if (section.role == Role::Symbols &&
          (number != first || first == 0 || section.bytes.size() % sizeof(Symbol) != 0))
        section.role = Role::Data;
    const Section& table = sections_.all[first];
    return table.role == Role::Symbols ? writeSymbols(sections_, table, columns_)
                                       : std::vector<Symbol>();
  }

  bool write(const Section& section, uint32_t number) {
    const StringRef bytes = section.bytes;
    switch (section.role) {
    case Role::Code:
    case Role::Data:
    case Role::Lines:
      columns_[plainColumn(section.role)].bytes(bytes);
      return true;
    case Role::Names:
    case Role::DebugStrings:
    case Role::Abbreviations:
    case Role::Symbols:
      return true;
    case Role::Sparse:
      writeSparse(bytes, columns_);
      return true;
    case Role::Group:
      return writeGroup(bytes, number, columns_);
    case Role::CodeRelocations:
      return code_->write(bytes, columns_);
    case Role::DebugRelocations:
      return debug_->write(bytes, columns_);
    case Role::SymbolList:
      writeSymbolList(bytes, columns_);
      return true;
    case Role::Frames:
      writeFrames(bytes, columns_);
      return true;
    case Role::StringOffsets:
      return writeStringOffsets(bytes, sections_.stringsIn(sections_.find(Role::DebugStrings)),
                                columns_);
    case Role::Dies:
    case Role::TypeDies:
      return writeDies(section, abbreviations_, columns_);
    case Role::Locations:
    case Role::Ranges:
    case Role::OldLocations:
    case Role::OldRanges:
      writeLists(section, columns_);
      return true;
    }
    return false;
  }

  ElfColumns gather() const {
    ElfColumns all{closeColumns(columns_), std::vector<size_t>(columnCount)};
    size_t end = all.bytes.size();
    for (size_t number = columnCount; number-- > 0; end -= columns_.at(number).data.size())
      all.ends[number] = end;
    return all;
  }

  Sections sections_;
  Abbreviations abbreviations_;
  Writers columns_;
  std::optional<RelocationWriter> code_, debug_;
};

bool joinsTo(StringRef columns, StringRef object) {
  bool same = true;
  const bool sound = llvm::cantFail(joinColumns(columns, [&](StringRef piece) {
    same &= object.consume_front(piece);
    return Error::success();
  }));
  return sound && same && object.empty();
}

} // namespace

bool isElfObject(StringRef bytes) {
  using namespace llvm::ELF;
  return bytes.starts_with(ElfMagic) && Reader(bytes.substr(EI_NIDENT)).fixed(2) == ET_REL;
}

std::optional<ElfColumns> splitIntoColumns(StringRef object) {
  std::optional<Sections> sections = Sections::parse(object);
  auto columns = sections ? Splitter(std::move(*sections)).run() : std::nullopt;
  if (!columns || !joinsTo(columns->bytes, object))
    return std::nullopt;
  return columns;
}

} // namespace cairn::objcodec
