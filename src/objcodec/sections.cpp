#include "objcodec/sections.h"

#include "objcodec/elf_columns.h"
#include "support/bytes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace cairn::objcodec {
namespace {

using namespace llvm::ELF;

Role roleOf(const Elf64_Shdr& header, StringRef name) {
  const bool isSplit = name.consume_back(".dwo");
  if ((header.sh_flags & SHF_COMPRESSED) != 0)
    return Role::Data;
  switch (header.sh_type) {
  case SHT_STRTAB:
    return Role::Names;
  case SHT_GROUP:
    return Role::Group;
  case SHT_SYMTAB:
    return Role::Symbols;
  case SHT_LLVM_ADDRSIG:
    return Role::SymbolList;
  case SHT_RELA:
    return name.starts_with(".rela.debug") || name == ".rela.eh_frame" ? Role::DebugRelocations
                                                                       : Role::CodeRelocations;
  default:
    return llvm::StringSwitch<Role>(name)
        .Cases({".debug_str", ".debug_line_str"}, Role::DebugStrings)
        .Case(".debug_abbrev", Role::Abbreviations)
        .Case(".debug_info", Role::Dies)
        .Case(".debug_types", Role::TypeDies)
        .Case(".debug_line", Role::Lines)
        .Case(".debug_addr", Role::Sparse)
        .Case(".debug_str_offsets", isSplit ? Role::StringOffsets : Role::Sparse)
        .Case(".debug_loclists", Role::Locations)
        .Case(".debug_rnglists", Role::Ranges)
        .Case(".debug_loc", Role::OldLocations)
        .Case(".debug_ranges", Role::OldRanges)
        .Case(".eh_frame", Role::Frames)
        .Default((header.sh_flags & SHF_EXECINSTR) != 0 ? Role::Code : Role::Data);
  }
}

auto shapeOf(auto& section) {
  auto& header = section.header;
  return std::tie(section.role, header.sh_type, header.sh_flags, header.sh_addr,
                  header.sh_addralign, header.sh_entsize);
}

/// Groups, relocations and other sections each lie in a run of their own.
size_t runOf(const Elf64_Shdr& header) {
  return header.sh_type == SHT_GROUP ? 1 : header.sh_type == SHT_RELA ? 2 : 0;
}

/// What the sections so far suggest for the next one.
class Predictor {
public:
  uint64_t& link(const Elf64_Shdr& header) { return link_[runOf(header)]; }
  /// A relocation section follows its target, and groups have rising signatures.
  uint64_t info(const Elf64_Shdr& header, size_t number) const {
    return header.sh_type == SHT_RELA ? number : header.sh_type == SHT_GROUP ? signature_ : 0;
  }
  uint64_t offset(const Elf64_Shdr& header) const {
    const uint64_t alignment = std::max<uint64_t>(header.sh_addralign, 1);
    return (end_[runOf(header)] + alignment - 1) & -alignment;
  }
  void pass(const Section& section) {
    end_[runOf(section.header)] = section.header.sh_offset + section.fileSize();
    if (section.header.sh_type == SHT_GROUP)
      signature_ = section.header.sh_info;
  }

private:
  std::array<uint64_t, 3> end_{}, link_{};
  uint64_t signature_ = 0;
};

} // namespace

bool Sections::hasSoundHeader() const {
  return fileSize <= maxElfSize && header.checkMagic() && header.getFileClass() == ELFCLASS64 &&
         header.getDataEncoding() == ELFDATA2LSB && header.e_type == ET_REL &&
         header.e_shentsize == sizeof(Elf64_Shdr) && header.e_shstrndx < header.e_shnum &&
         holds(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
}

std::optional<Sections> Sections::parse(StringRef object) {
  if (object.size() < sizeof(Elf64_Ehdr))
    return std::nullopt;
  Sections sections;
  sections.fileSize = object.size();
  sections.header = loadAt<Elf64_Ehdr>(object.begin());
  if (!sections.hasSoundHeader())
    return std::nullopt;
  sections.all.resize(sections.header.e_shnum);
  const char* place = object.data() + sections.header.e_shoff;
  for (Section& section : sections.all) {
    section.header = loadAt<Elf64_Shdr>(std::exchange(place, place + sizeof(Elf64_Shdr)));
    section.bytes = object.substr(section.header.sh_offset, section.fileSize());
    if (section.bytes.size() != section.fileSize())
      return std::nullopt;
  }
  const StringRef names = sections.all[sections.header.e_shstrndx].bytes;
  for (Section& section : sections.all) {
    const StringRef start = names.substr(section.header.sh_name, 32);
    section.role = roleOf(section.header, start.take_front(start.find('\0')));
  }
  return sections;
}

void Sections::writeNames(Writers& columns) {
  StringTable& names = stringsIn(header.e_shstrndx);
  uint32_t ordinal = StringTable::none;
  for (Section& section : all) {
    if (const auto column = tableColumn(section.role))
      columns[*column].bytes(section.bytes);
    names.write(section.header.sh_name, ordinal, columns);
    section.nameOrdinal = ordinal;
  }
}

void Sections::writeLayout(Writers& columns) const {
  Writer& layout = columns[Column::Layout];
  layout.number(fileSize);
  layout.bytes(bytesOf(header));
  std::map<decltype(shapeOf(all.front())), size_t> shapes;
  Predictor predictor;
  for (const auto [number, section] : llvm::enumerate(all)) {
    const Elf64_Shdr& fields = section.header;
    const auto [shape, isNew] = shapes.try_emplace(shapeOf(section), shapes.size());
    layout.number(shape->second);
    if (isNew)
      std::apply([&](auto... field) { (layout.number(static_cast<uint64_t>(field)), ...); },
                 shape->first);
    layout.step(fields.sh_link, predictor.link(fields));
    layout.difference(fields.sh_info, predictor.info(fields, number));
    layout.difference(fields.sh_offset, predictor.offset(fields));
    columns[Column::Sizes].number(fields.sh_size);
    predictor.pass(section);
  }
}

std::optional<Sections> Sections::read(Readers& columns) {
  Reader& layout = columns[Column::Layout];
  Sections sections;
  sections.fileSize = layout.number();
  llvm::copy(layout.bytes(sizeof(Elf64_Ehdr)), reinterpret_cast<char*>(&sections.header));
  if (!sections.hasSoundHeader())
    return std::nullopt;
  sections.all.reserve(sections.header.e_shnum);
  std::vector<Section> shapes;
  Predictor predictor;
  for (size_t number = 0; number < sections.header.e_shnum; ++number) {
    const uint64_t shape = layout.number();
    if (shape == shapes.size())
      std::apply([&]<class... Field>(
                     Field&... field) { ((field = static_cast<Field>(layout.number())), ...); },
                 shapeOf(shapes.emplace_back()));
    if (shape >= shapes.size() || shapes[shape].role > lastRole)
      return std::nullopt;
    Section& section = sections.all.emplace_back(shapes[shape]);
    Elf64_Shdr& fields = section.header;
    fields.sh_link = layout.step(predictor.link(fields));
    fields.sh_info = layout.difference(predictor.info(fields, number));
    fields.sh_offset = layout.difference(predictor.offset(fields));
    fields.sh_size = columns[Column::Sizes].number();
    if (section.fileSize() != 0 && !sections.holds(fields.sh_offset, fields.sh_size))
      return std::nullopt;
    if (const auto column = tableColumn(section.role))
      section.bytes = columns[*column].bytes(section.fileSize());
    predictor.pass(section);
  }
  StringTable& names = sections.stringsIn(sections.header.e_shstrndx);
  uint32_t ordinal = StringTable::none;
  for (Section& section : sections.all) {
    section.header.sh_name = names.read(ordinal, columns);
    section.nameOrdinal = ordinal;
  }
  return sections;
}

std::vector<uint32_t> Sections::inFileOrder() const {
  std::array<std::vector<uint64_t>, 3> runs;
  for (const auto [number, section] : llvm::enumerate(all))
    if (section.fileSize() != 0)
      runs[runOf(section.header)].push_back(section.header.sh_offset << 32 | number);
  // Each run is in order but for a few sections, so merging is far faster than sorting them all.
  std::vector<uint64_t> strays{header.e_shoff << 32 | all.size()}, places;
  const auto merge = [&](ArrayRef<uint64_t> sorted) {
    std::vector<uint64_t> merged(places.size() + sorted.size());
    std::ranges::merge(places, sorted, merged.begin());
    places = std::move(merged);
  };
  for (std::vector<uint64_t>& run : runs) {
    size_t kept = 0;
    for (const uint64_t place : run) {
      while (kept > 0 && run[kept - 1] > place)
        strays.push_back(run[--kept]);
      run[kept++] = place;
    }
    merge(ArrayRef(run).take_front(kept));
  }
  llvm::sort(strays);
  merge(strays);
  return {places.begin(), places.end()};
}

StringRef Sections::tableBytes(uint32_t section) const {
  return section < all.size() && tableColumn(all[section].role) ? all[section].bytes : "";
}

StringTable& Sections::stringsIn(uint32_t section) {
  return strings_.try_emplace(section, tableBytes(section)).first->second;
}

uint32_t Sections::find(Role role) const {
  const auto found = std::ranges::find(all, role, &Section::role);
  return found == all.end() ? 0 : found - all.begin();
}

} // namespace cairn::objcodec
