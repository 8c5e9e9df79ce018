// The file holds, in this order: the groups, each section followed by its relocations, and the
// tables. The gABI wants a group ahead of its members, and local symbols ahead of the others.
#include "fragments/elf_object.h"
#include "fragments/x86_64.h"
#include "support/bytes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/StringTableBuilder.h>
#include <llvm/Support/LEB128.h>

#include <deque>

namespace cairn::fragments {
namespace {

using namespace llvm::ELF;

bool isVacant(const ElfSymbol& symbol) {
  return symbol.name.empty() && symbol.place == SymbolPlace::Undefined;
}

class Writer {
public:
  explicit Writer(const ElfObject& object) : object_(object) {}

  std::string write() {
    numberSections();
    makeSymbols();
    file_.reserve(estimateSize());
    file_.resize(sizeof(Elf64_Ehdr));
    headers_.emplace_back();
    for (const auto& [signature, group] : groups_)
      add(".group",
          {.sh_type = SHT_GROUP,
           .sh_link = symbolTable_,
           .sh_info = group.symbol,
           .sh_addralign = 4,
           .sh_entsize = 4},
          bytesOfAll(group.words));
    for (const ElfSection& section : object_.sections)
      addSection(section);
    addTables();
    return finish();
  }

private:
  struct Group {
    std::vector<uint32_t> words; ///< The flags, then the members.
    uint32_t symbol = 0;
  };

  size_t estimateSize() const {
    size_t size = symbols_.size() * 2 * sizeof(Elf64_Sym) + symbolTable_ * 2 * sizeof(Elf64_Shdr);
    for (const ElfSection& section : object_.sections)
      size += section.bytes.size() + section.relocations.size() * sizeof(Elf64_Rela);
    return size + names_.getSize();
  }

  void numberSections() {
    for (const ElfSection& section : object_.sections)
      if (section.group)
        groups_.try_emplace(section.group->signature, Group{{section.group->flags}});
    uint32_t next = 1 + groups_.size();
    for (const ElfSection& section : object_.sections) {
      sectionNumbers_.push_back(next);
      for (const uint32_t end = next + (section.relocations.empty() ? 1 : 2); next < end; ++next)
        if (section.group)
          groups_[section.group->signature].words.push_back(next);
    }
    symbolTable_ = next;
  }

  uint32_t addSymbol(const ElfSymbol& symbol, uint32_t section) {
    Elf64_Sym& entry = symbols_.emplace_back(nameOffset(symbol.name), 0, symbol.visibility,
                                             SHN_UNDEF, symbol.value, symbol.size);
    entry.setBindingAndType(symbol.binding, symbol.type);
    longIndices_.push_back(section < SHN_LORESERVE ? 0 : section);
    if (symbol.place == SymbolPlace::Section)
      entry.st_shndx = section < SHN_LORESERVE ? section : uint32_t{SHN_XINDEX};
    else if (symbol.place != SymbolPlace::Undefined)
      entry.st_shndx = symbol.place == SymbolPlace::Absolute ? SHN_ABS : SHN_COMMON;
    return symbols_.size() - 1;
  }

  void addSymbolsWhere(function_ref<bool(const ElfSymbol&)> isDue) {
    for (auto [symbol, number] : llvm::zip_equal(object_.symbols, symbolNumbers_))
      if (number == 0 && !isVacant(symbol) && isDue(symbol))
        number = addSymbol(
            symbol, symbol.place == SymbolPlace::Section ? sectionNumbers_[symbol.section] : 0);
  }

  void makeSymbols() {
    symbolNumbers_.resize(object_.symbols.size());
    addSymbol({}, 0);
    addSymbolsWhere([](const ElfSymbol& symbol) { return symbol.type == STT_FILE; });
    addSymbolsWhere([](const ElfSymbol& symbol) { return symbol.binding == STB_LOCAL; });

    // A signature that names nothing, such as a constructor's C5, gets a symbol in its group.
    llvm::DenseMap<StringRef, SymbolIndex> named;
    for (const auto [index, symbol] : llvm::enumerate(object_.symbols))
      if (groups_.contains(symbol.name))
        named.try_emplace(symbol.name, index);
    for (auto [index, item] : llvm::enumerate(groups_))
      if (!named.contains(item.first))
        item.second.symbol =
            addSymbol(signatures_.emplace_back(item.first.str(), STB_LOCAL, STT_NOTYPE, STV_DEFAULT,
                                               SymbolPlace::Section),
                      index + 1);
    firstGlobal_ = symbols_.size();
    addSymbolsWhere([](const ElfSymbol&) { return true; });
    for (const auto& [signature, index] : named)
      groups_[signature].symbol = symbolNumbers_[index];
  }

  uint32_t nameOffset(StringRef name) { return name.empty() ? 0 : names_.add(name); }

  void add(StringRef name, Elf64_Shdr header, StringRef bytes) {
    file_.resize(llvm::alignTo(file_.size(), header.sh_addralign));
    header.sh_name = nameOffset(name);
    header.sh_offset = file_.size();
    header.sh_size += bytes.size();
    headers_.push_back(header);
    file_ += bytes;
  }

  void addSection(const ElfSection& section) {
    const uint32_t number = headers_.size();
    const StringRef name = section.relocations.empty()
                               ? section.name
                               : relocationNames_.emplace_back(".rela" + section.name);
    add(name,
        {.sh_type = section.type,
         .sh_flags = section.flags,
         .sh_size = section.zeros,
         .sh_link = section.linkedTo ? sectionNumbers_[*section.linkedTo] : 0,
         .sh_addralign = section.alignment,
         .sh_entsize = section.entrySize},
        section.bytes);
    if (section.relocations.empty())
      return;
    headers_.back().sh_name += name.size() - section.name.size(); // The tail of the other name.
    std::vector<Elf64_Rela> entries;
    entries.reserve(section.relocations.size());
    for (const ElfRelocation& relocation : section.relocations)
      entries.emplace_back(relocation.offset, 0, relocation.addend)
          .setSymbolAndType(relocation.symbol ? symbolNumbers_[*relocation.symbol] : 0,
                            relocation.type);
    add(name,
        {.sh_type = SHT_RELA,
         .sh_flags = SHF_INFO_LINK | (section.flags & SHF_GROUP),
         .sh_link = symbolTable_,
         .sh_info = number,
         .sh_addralign = 8,
         .sh_entsize = sizeof(Elf64_Rela)},
        bytesOfAll(entries));
  }

  void addTables() {
    add(".symtab",
        {.sh_type = SHT_SYMTAB,
         .sh_info = firstGlobal_,
         .sh_addralign = 8,
         .sh_entsize = sizeof(Elf64_Sym)},
        bytesOfAll(symbols_));
    if (symbolTable_ >= SHN_LORESERVE)
      add(".symtab_shndx",
          {.sh_type = SHT_SYMTAB_SHNDX,
           .sh_link = symbolTable_,
           .sh_addralign = 4,
           .sh_entsize = 4},
          bytesOfAll(longIndices_));
    if (object_.listsSignificantAddresses) {
      std::string list;
      llvm::raw_string_ostream out(list);
      for (const auto [symbol, number] : llvm::zip_equal(object_.symbols, symbolNumbers_))
        if (symbol.isAddressSignificant)
          llvm::encodeULEB128(number, out);
      add(".llvm_addrsig",
          {.sh_type = SHT_LLVM_ADDRSIG,
           .sh_flags = SHF_EXCLUDE,
           .sh_link = symbolTable_,
           .sh_addralign = 1},
          list);
    }
    headers_[symbolTable_].sh_link = headers_.size();
    add(".strtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1}, "");
    names_.finalizeInOrder();
    headers_.back().sh_size = names_.getSize();
    file_.resize(file_.size() + names_.getSize());
    names_.write(reinterpret_cast<uint8_t*>(file_.data()) + headers_.back().sh_offset);
  }

  std::string finish() {
    file_.resize(llvm::alignTo(file_.size(), 8));
    const size_t count = headers_.size(), names = count - 1;
    const Elf64_Ehdr header{
        .e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT, object_.osAbi},
        .e_type = ET_REL,
        .e_machine = machine::number,
        .e_version = EV_CURRENT,
        .e_shoff = file_.size(),
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = static_cast<uint16_t>(count < SHN_LORESERVE ? count : 0),
        .e_shstrndx = static_cast<uint16_t>(names < SHN_LORESERVE ? names : size_t{SHN_XINDEX})};
    // Numbers too large for the file header stand in the null section.
    headers_.front().sh_size = header.e_shnum == 0 ? count : 0;
    headers_.front().sh_link = header.e_shstrndx == SHN_XINDEX ? names : 0;
    std::memcpy(file_.data(), &header, sizeof header);
    file_ += bytesOfAll(headers_);
    return std::move(file_);
  }

  const ElfObject& object_;
  llvm::MapVector<StringRef, Group> groups_;
  std::vector<uint32_t> sectionNumbers_;
  std::vector<uint32_t> symbolNumbers_;
  uint32_t symbolTable_ = 0;
  uint32_t firstGlobal_ = 0;
  std::vector<Elf64_Sym> symbols_;
  std::vector<uint32_t> longIndices_;
  std::vector<Elf64_Shdr> headers_;
  llvm::StringTableBuilder names_{llvm::StringTableBuilder::ELF};
  // `names_` only points to its strings.
  std::deque<std::string> relocationNames_;
  std::deque<ElfSymbol> signatures_;
  std::string file_;
};

} // namespace

void compressDebugSections(ElfObject& object, llvm::DebugCompressionType type) {
  for (ElfSection& section : object.sections) {
    if (!section.name.starts_with(".debug_"))
      continue;
    llvm::SmallVector<uint8_t> packed;
    llvm::compression::compress(type, llvm::arrayRefFromStringRef(section.bytes), packed);
    const Elf64_Chdr header{.ch_type = type == llvm::DebugCompressionType::Zlib ? ELFCOMPRESS_ZLIB
                                                                                : ELFCOMPRESS_ZSTD,
                            .ch_size = section.bytes.size(),
                            .ch_addralign = section.alignment};
    if (sizeof header + packed.size() >= section.bytes.size())
      continue;
    section.bytes = bytesOf(header);
    section.bytes += llvm::toStringRef(packed);
    section.flags |= SHF_COMPRESSED;
    section.alignment = alignof(Elf64_Chdr);
  }
}

std::string writeElf(const ElfObject& object) { return Writer(object).write(); }

} // namespace cairn::fragments
