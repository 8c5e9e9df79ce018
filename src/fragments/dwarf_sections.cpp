#include "fragments/dwarf_sections.h"

#include "fragments/x86_64.h"

#include <llvm/MC/MCDwarf.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/LEB128.h>

namespace cairn::fragments {
namespace {

using namespace llvm::dwarf;

/// Of .debug_str_offsets and .debug_addr, and of the two sections of lists (DWARF 5, 7.26 to 7.29).
constexpr uint32_t tableHeaderSize = 8, listsHeaderSize = 12;

static_assert(uint8_t{DW_RLE_base_addressx} == DW_LLE_base_addressx &&
              uint8_t{DW_RLE_offset_pair} == DW_LLE_offset_pair &&
              uint8_t{DW_RLE_end_of_list} == DW_LLE_end_of_list);

Contents addressHeader() {
  Contents header;
  header.fixed(0, 4);
  header.fixed(5, 2);
  header.fixed(machine::addressSize, 2);
  return header;
}

/// Appends a row that is so many bytes and lines on, in one special opcode where they fit.
void advance(Contents& program, uint32_t bytes, int64_t lines) {
  const llvm::MCDwarfLineTableParams table; // What the skeleton's header says.
  if (lines < table.DWARF2LineBase || lines >= table.DWARF2LineBase + table.DWARF2LineRange) {
    program.fixed(DW_LNS_advance_line, 1);
    program.sleb(std::exchange(lines, 0));
  }
  const unsigned opcode = lines - table.DWARF2LineBase + table.DWARF2LineOpcodeBase;
  const unsigned room = (255 - opcode) / table.DWARF2LineRange;
  const unsigned stride = (255 - table.DWARF2LineOpcodeBase) / table.DWARF2LineRange;
  if (bytes > room && bytes >= stride && bytes - stride <= room) {
    program.fixed(DW_LNS_const_add_pc, 1);
    bytes -= stride;
  } else if (bytes > room) {
    program.fixed(DW_LNS_advance_pc, 1);
    program.uleb(std::exchange(bytes, 0));
  }
  program.fixed(opcode + (bytes * table.DWARF2LineRange), 1);
}

void beginExtended(Contents& program, uint8_t opcode, unsigned operandSize) {
  program.fixed(DW_LNS_extended_op, 1);
  program.uleb(1 + operandSize);
  program.fixed(opcode, 1);
}

} // namespace

void Contents::fixed(uint64_t value, unsigned size) {
  for (; size != 0; --size, value >>= 8)
    bytes.push_back(static_cast<char>(value));
}

void Contents::uleb(uint64_t value) {
  std::array<uint8_t, 10> buffer{};
  bytes.append(reinterpret_cast<char*>(buffer.data()), llvm::encodeULEB128(value, buffer.data()));
}

void Contents::sleb(int64_t value) {
  std::array<uint8_t, 10> buffer{};
  bytes.append(reinterpret_cast<char*>(buffer.data()), llvm::encodeSLEB128(value, buffer.data()));
}

void Contents::address(const Address& target) {
  relocations.emplace_back(bytes.size(), machine::absolute64, target.section, target.offset);
  fixed(0, machine::addressSize);
}

void Contents::offset(const Address& target) {
  relocations.emplace_back(bytes.size(), machine::absolute32, target.section, target.offset);
  fixed(0, 4);
}

void Contents::patch32(size_t position, uint32_t value) {
  llvm::support::endian::write32le(&bytes[position], value);
}

DwarfSections::DwarfSections(ObjectMerger& merger, unsigned version)
    : merger_(merger), isIndexed_(version >= 5),
      ranges_{isIndexed_ ? ".debug_rnglists" : ".debug_ranges", DW_FORM_rnglistx},
      locations_{isIndexed_ ? ".debug_loclists" : ".debug_loc", DW_FORM_loclistx} {
  for (const auto [index, section] : llvm::enumerate(merger.object().sections))
    if (section.name.starts_with(".debug_"))
      sections_[section.name] = index;
  strings_ = take(".debug_str");
  lines_ = take(".debug_line");
  if (!isIndexed_)
    return;
  stringOffsets_ = take(".debug_str_offsets");
  addresses_ = sections_.contains(".debug_addr") ? take(".debug_addr") : addressHeader();
}

SectionIndex DwarfSections::indexOf(StringRef name) {
  std::vector<ElfSection>& sections = merger_.object().sections;
  const auto [entry, isNew] = sections_.try_emplace(name, sections.size());
  if (isNew)
    sections.emplace_back(name.str(), llvm::ELF::SHT_PROGBITS);
  return entry->second;
}

Address DwarfSections::placeIn(StringRef name, uint64_t offset) {
  return {merger_.symbolOf(indexOf(name)), offset};
}

Contents DwarfSections::take(StringRef name) {
  const SectionIndex index = indexOf(name);
  ElfSection& section = merger_.object().sections[index];
  return {std::move(section.bytes), std::move(section.relocations)};
}

void DwarfSections::replace(StringRef name, Contents contents) {
  const SectionIndex index = indexOf(name);
  ElfSection& section = merger_.object().sections[index];
  section.bytes = std::move(contents.bytes);
  section.relocations = std::move(contents.relocations);
}

Indirect DwarfSections::string(StringRef text) {
  const auto [entry, isNew] = knownStrings_.try_emplace(text);
  if (!isNew)
    return entry->second;
  const Address place = placeIn(".debug_str", strings_.bytes.size());
  (strings_.bytes += text) += '\0';
  if (!isIndexed_)
    return entry->second = {DW_FORM_strp, place};
  const uint32_t index = (stringOffsets_.bytes.size() - tableHeaderSize) / 4;
  stringOffsets_.offset(place);
  return entry->second = {DW_FORM_strx, index};
}

uint32_t DwarfSections::addressIndex(const Address& target) {
  const auto [entry, isNew] = knownAddresses_.try_emplace(
      {target.section, target.offset},
      (addresses_.bytes.size() - tableHeaderSize) / machine::addressSize);
  if (isNew)
    addresses_.address(target);
  return entry->second;
}

Indirect DwarfSections::address(const Address& target) {
  return isIndexed_ ? Indirect{DW_FORM_addrx, addressIndex(target)}
                    : Indirect{DW_FORM_addr, target};
}

Indirect DwarfSections::beginList(Lists& lists) {
  lists.starts.push_back(lists.contents.bytes.size());
  if (isIndexed_)
    return {lists.form, static_cast<uint32_t>(lists.starts.size() - 1)};
  return {DW_FORM_sec_offset, placeIn(lists.section, lists.starts.back())};
}

void DwarfSections::setBase(Lists& lists, const Address& base) {
  if (isIndexed_) {
    lists.contents.fixed(DW_RLE_base_addressx, 1);
    lists.contents.uleb(addressIndex(base));
  } else {
    lists.contents.fixed(~uint64_t{0}, machine::addressSize);
    lists.contents.address(base);
  }
}

void DwarfSections::addRange(Lists& lists, const CodeRange& range) {
  if (isIndexed_)
    lists.contents.fixed(DW_RLE_offset_pair, 1);
  for (const uint32_t bound : {range.begin, range.end()}) {
    if (isIndexed_)
      lists.contents.uleb(bound);
    else
      lists.contents.fixed(bound, machine::addressSize);
  }
}

void DwarfSections::endList(Lists& lists) const {
  lists.contents.bytes.append(isIndexed_ ? 1 : 2 * machine::addressSize, '\0');
}

// Empty ranges are left out: in DWARF 4 one at a function's start would end its list.
Indirect DwarfSections::ranges(const Address& function, ArrayRef<CodeRange> ranges) {
  const Indirect list = beginList(ranges_);
  setBase(ranges_, function);
  for (const CodeRange& range : ranges)
    if (range.size != 0)
      addRange(ranges_, range);
  endList(ranges_);
  return list;
}

Indirect DwarfSections::ranges(ArrayRef<CodeSpan> spans) {
  const Indirect list = beginList(ranges_);
  for (const auto& [start, size] : spans) {
    if (isIndexed_) {
      ranges_.contents.fixed(DW_RLE_startx_length, 1);
      ranges_.contents.uleb(addressIndex(start));
      ranges_.contents.uleb(size);
    } else if (size != 0) {
      ranges_.contents.address(start);
      ranges_.contents.address({start.section, start.offset + size});
    }
  }
  endList(ranges_);
  return list;
}

Indirect DwarfSections::locations(const Address& function, ArrayRef<LocationRange> locations) {
  const Indirect list = beginList(locations_);
  setBase(locations_, function);
  for (const auto& [range, expression] : locations) {
    if (range.size == 0)
      continue;
    addRange(locations_, range);
    if (isIndexed_)
      locations_.contents.uleb(expression.size());
    else
      locations_.contents.fixed(expression.size(), 2);
    locations_.contents.bytes += expression;
  }
  endList(locations_);
  return list;
}

void DwarfSections::addLines(const CodeSpan& function, ArrayRef<BoundRow> rows) {
  if (rows.empty())
    return;
  beginExtended(lines_, DW_LNE_set_address, machine::addressSize);
  lines_.address(function.start);
  BoundRow last{.advance = 0, .file = 1, .line = 1, .column = 0, .flags = DWARF2_FLAG_IS_STMT};
  uint32_t offset = 0;
  const auto change = [&](bool isDue, uint8_t opcode, std::optional<uint32_t> operand = {}) {
    if (isDue)
      lines_.fixed(opcode, 1);
    if (isDue && operand)
      lines_.uleb(*operand);
  };
  for (const BoundRow& row : rows) {
    change(row.file != last.file, DW_LNS_set_file, row.file);
    change(row.column != last.column, DW_LNS_set_column, row.column);
    change(((row.flags ^ last.flags) & DWARF2_FLAG_IS_STMT) != 0, DW_LNS_negate_stmt);
    change((row.flags & DWARF2_FLAG_PROLOGUE_END) != 0, DW_LNS_set_prologue_end);
    change((row.flags & DWARF2_FLAG_EPILOGUE_BEGIN) != 0, DW_LNS_set_epilogue_begin);
    advance(lines_, row.advance, int64_t{row.line} - last.line);
    offset += row.advance;
    last = row;
  }
  change(true, DW_LNS_advance_pc, function.size - offset);
  beginExtended(lines_, DW_LNE_end_sequence, 0);
}

std::vector<std::pair<Attribute, Address>> DwarfSections::bases() {
  if (!isIndexed_)
    return {};
  return {{DW_AT_addr_base, placeIn(".debug_addr", tableHeaderSize)},
          {DW_AT_rnglists_base, placeIn(ranges_.section, listsHeaderSize)},
          {DW_AT_loclists_base, placeIn(locations_.section, listsHeaderSize)}};
}

void DwarfSections::finishTable(StringRef name, Contents contents) {
  contents.patch32(0, contents.bytes.size() - 4);
  replace(name, std::move(contents));
}

void DwarfSections::finishLists(Lists& lists) {
  if (!isIndexed_)
    return replace(lists.section, std::move(lists.contents));
  Contents table = addressHeader();
  table.fixed(lists.starts.size(), 4);
  for (const uint32_t start : lists.starts)
    table.fixed((4 * lists.starts.size()) + start, 4);
  table.bytes += lists.contents.bytes;
  finishTable(lists.section, std::move(table));
}

void DwarfSections::finish() {
  replace(".debug_str", std::move(strings_));
  finishTable(".debug_line", std::move(lines_));
  finishLists(ranges_);
  finishLists(locations_);
  if (!isIndexed_)
    return;
  finishTable(".debug_str_offsets", std::move(stringOffsets_));
  finishTable(".debug_addr", std::move(addresses_));
}

} // namespace cairn::fragments
