#include "fragments/elf_object.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/LEB128.h>

namespace cairn::fragments {
namespace {

using namespace llvm::ELF;
using File = llvm::object::ELF64LEFile;
using Header = File::Elf_Shdr;

class Reader {
public:
  Reader(const File& file, ArrayRef<Header> headers)
      : file_(file), headers_(headers), sections_(headers.size()) {}

  Expected<ElfObject> read(function_ref<bool(StringRef)> isWanted) {
    object_.osAbi = file_.getHeader().e_ident[EI_OSABI];
    for (const Header& header : headers_)
      CAIRN_TRY(readSection(header, isWanted));
    CAIRN_TRY(forEach(SHT_SYMTAB, &Reader::readSymbols));
    CAIRN_TRY(forEach(SHT_GROUP, &Reader::readGroup));
    CAIRN_TRY(forEach(SHT_RELA, &Reader::readRelocations));
    CAIRN_TRY(forEach(SHT_LLVM_ADDRSIG, &Reader::readSignificantAddresses));
    for (const auto [header, index] : llvm::zip_equal(headers_, sections_))
      if (index && (header.sh_flags & SHF_LINK_ORDER) != 0)
        object_.sections[*index].linkedTo = sections_.at(header.sh_link);
    return std::move(object_);
  }

private:
  Error forEach(uint32_t type, Error (Reader::*read)(const Header&)) {
    for (const Header& header : headers_)
      if (header.sh_type == type)
        CAIRN_TRY((this->*read)(header));
    return Error::success();
  }

  Error readSection(const Header& header, function_ref<bool(StringRef)> isWanted) {
    const uint32_t type = header.sh_type;
    if (llvm::is_contained({SHT_NULL, SHT_SYMTAB, SHT_SYMTAB_SHNDX, SHT_STRTAB, SHT_GROUP, SHT_RELA,
                            SHT_LLVM_ADDRSIG},
                           type))
      return Error::success();
    CAIRN_ASSIGN(const StringRef name, file_.getSectionName(header));
    if (type == SHT_REL || type == SHT_CREL || type == SHT_LLVM_CALL_GRAPH_PROFILE)
      return makeError("the section " + name);
    if (!isWanted(name))
      return Error::success();
    sections_[&header - headers_.data()] = object_.sections.size();
    ElfSection& section = object_.sections.emplace_back(name.str(), type, header.sh_flags,
                                                        std::max<uint64_t>(header.sh_addralign, 1),
                                                        header.sh_entsize);
    if (type == SHT_NOBITS) {
      section.zeros = header.sh_size;
    } else {
      CAIRN_ASSIGN(const ArrayRef<uint8_t> bytes, file_.getSectionContents(header));
      section.bytes = llvm::toStringRef(bytes);
    }
    return Error::success();
  }

  Error readSymbols(const Header& table) {
    CAIRN_ASSIGN(const auto entries, file_.symbols(&table));
    CAIRN_ASSIGN(const StringRef strings, file_.getStringTableForSymtab(table));
    ArrayRef<File::Elf_Word> longIndices;
    for (const Header& header : headers_) {
      if (header.sh_type == SHT_SYMTAB_SHNDX) {
        CAIRN_ASSIGN(longIndices, file_.getSHNDXTable(header));
      }
    }
    for (const File::Elf_Sym& entry : entries) {
      CAIRN_ASSIGN(const StringRef name, entry.getName(strings));
      CAIRN_ASSIGN(const uint32_t home, file_.getSectionIndex(entry, entries, longIndices));
      names_.push_back(name);
      symbols_.emplace_back();
      if (&entry == entries.begin() || (home != 0 && !sections_.at(home)))
        continue;
      const SymbolPlace place = home != 0             ? SymbolPlace::Section
                                : entry.isAbsolute()  ? SymbolPlace::Absolute
                                : entry.isUndefined() ? SymbolPlace::Undefined
                                                      : SymbolPlace::Common;
      symbols_.back() = object_.symbols.size();
      object_.symbols.emplace_back(name.str(), entry.getBinding(), entry.getType(),
                                   entry.getVisibility(), place, sections_[home].value_or(0),
                                   entry.st_value, entry.st_size);
    }
    return Error::success();
  }

  Error readGroup(const Header& header) {
    CAIRN_ASSIGN(const auto words, file_.getSectionContentsAsArray<File::Elf_Word>(header));
    const StringRef signature = names_.at(header.sh_info);
    if (words.empty() || signature.empty())
      return makeError("a section group without a name");
    for (const uint32_t member : words.drop_front())
      if (const auto index = sections_.at(member))
        object_.sections[*index].group = {signature.str(), words.front()};
    return Error::success();
  }

  Error readRelocations(const Header& header) {
    const auto index = sections_.at(header.sh_info);
    if (!index)
      return Error::success();
    ElfSection& section = object_.sections[*index];
    CAIRN_ASSIGN(const auto entries, file_.relas(header));
    section.relocations.reserve(entries.size());
    for (const File::Elf_Rela& entry : entries) {
      const uint32_t symbol = entry.getSymbol(false);
      if (symbol != 0 && !symbols_.at(symbol))
        return makeError(section.name + " refers to a section that is left out");
      section.relocations.emplace_back(entry.r_offset, entry.getType(false), symbols_[symbol],
                                       entry.r_addend);
    }
    return Error::success();
  }

  Error readSignificantAddresses(const Header& header) {
    object_.listsSignificantAddresses = true;
    CAIRN_ASSIGN(const ArrayRef<uint8_t> bytes, file_.getSectionContents(header));
    for (const uint8_t* next = bytes.begin(); next < bytes.end();)
      if (const auto index = symbols_.at(llvm::decodeULEB128AndInc(next, bytes.end())))
        object_.symbols[*index].isAddressSignificant = true;
    return Error::success();
  }

  const File& file_;
  ArrayRef<Header> headers_;
  ElfObject object_;
  // By their numbers in the file.
  std::vector<std::optional<SectionIndex>> sections_;
  std::vector<std::optional<SymbolIndex>> symbols_;
  std::vector<StringRef> names_;
};

} // namespace

Expected<ElfObject> readElf(StringRef bytes, function_ref<bool(StringRef)> isWanted) {
  CAIRN_ASSIGN(const File file, File::create(bytes));
  CAIRN_ASSIGN(const ArrayRef<Header> headers, file.sections());
  return Reader(file, headers).read(isWanted);
}

} // namespace cairn::fragments
