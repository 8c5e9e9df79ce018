#include "jit/image.h"

#include "jit/stubs.h"
#include "runtime/board.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Object/ELF.h>

namespace cairn::jit {

using namespace llvm::ELF;

class Image::Reader {
public:
  using File = llvm::object::ELF64LEFile;
  using Section = File::Elf_Shdr;

  Reader(const File& file, Image& image) : file_(file), image_(image) {}

  Error run() {
    CAIRN_ASSIGN(const auto sections, file_.sections());
    for (const Section& section : sections) {
      CAIRN_ASSIGN(const StringRef name, file_.getSectionName(section));
      const runtime::Range range{section.sh_addr, section.sh_addr + section.sh_size};
      image_.end_ = std::max(image_.end_, range.end);
      if (name == runtime::stubSection)
        stubs_ = range;
      else if (name == runtime::importSection)
        imports_ = range;
      else if (name == runtime::bodySection)
        CAIRN_TRY(readBodies(section));
    }
    for (const Section& section : sections) {
      if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
        CAIRN_TRY(readSymbols(section));
      else if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC) != 0)
        CAIRN_TRY(readImports(section));
    }
    return Error::success();
  }

private:
  Error readBodies(const Section& section) {
    CAIRN_ASSIGN(const ArrayRef<uint8_t> bytes, file_.getSectionContents(section));
    for (runtime::BakedBody baked{}; const size_t index : llvm::seq(bytes.size() / sizeof baked)) {
      std::memcpy(&baked, &bytes[index * sizeof baked], sizeof baked);
      image_.bodies_[baked.stub] = baked.body;
    }
    return Error::success();
  }

  Error readSymbols(const Section& table) {
    CAIRN_ASSIGN(const StringRef names, file_.getStringTableForSymtab(table));
    CAIRN_ASSIGN(const auto entries, file_.symbols(&table));
    image_.symbols_.reserve(entries.size());
    for (const File::Elf_Sym& entry : entries) {
      CAIRN_ASSIGN(StringRef name, entry.getName(names));
      if (entry.getType() == STT_FILE || name.empty())
        continue;
      if (name.consume_front(ownerPrefix))
        image_.owners_[entry.st_value] = name;
      else
        add(name, entry, table.sh_type == SHT_DYNSYM);
    }
    return Error::success();
  }

  void add(StringRef name, const File::Elf_Sym& entry, bool isDynamic) {
    const bool isStatic = entry.getBinding() == STB_LOCAL && entry.getVisibility() == STV_DEFAULT;
    const auto [known, isNew] = image_.symbols_.try_emplace(name);
    Symbol& symbol = known->second;
    if (stubs_.contains(entry.st_value) && entry.st_size != 0)
      image_.stubs_[entry.st_value] = name;
    if (isStatic && !isNew)
      return;
    symbol.isStatic = isStatic;
    symbol.isDefined = entry.isDefined();
    symbol.isExported |= isDynamic && entry.isDefined();
    // A function of a library has a value if its entry in the PLT stands for it.
    const bool isKnown = entry.isDefined() || entry.st_value != 0 || entry.getBinding() == STB_WEAK;
    symbol.address = isKnown ? std::optional<uint64_t>(entry.st_value) : std::nullopt;
  }

  Error readImports(const Section& section) {
    CAIRN_ASSIGN(const Section* table, file_.getSection(section.sh_link));
    CAIRN_ASSIGN(const StringRef names, file_.getStringTableForSymtab(*table));
    CAIRN_ASSIGN(const auto relocations, file_.relas(section));
    for (const File::Elf_Rela& relocation : relocations) {
      CAIRN_ASSIGN(const File::Elf_Sym* entry, file_.getRelocationSymbol(relocation, table));
      if (entry == nullptr || !imports_.contains(relocation.r_offset))
        continue;
      CAIRN_ASSIGN(const StringRef name, entry->getName(names));
      image_.symbols_[name].importSlot =
          runtime::area::imports.start + (relocation.r_offset - imports_.start);
    }
    return Error::success();
  }

  const File& file_;
  Image& image_;
  runtime::Range stubs_{};
  runtime::Range imports_{};
};

Expected<Image> Image::read(StringRef bytes) {
  CAIRN_ASSIGN(const auto file, Reader::File::create(bytes));
  Image image;
  image.bytes_ = bytes;
  image.architecture_ =
      file.getHeader().e_machine == EM_X86_64 ? llvm::Triple::x86_64 : llvm::Triple::aarch64;
  CAIRN_TRY(Reader(file, image).run());
  return image;
}

const Image::Symbol* Image::find(StringRef name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : &found->second;
}

StringRef Image::ownerOf(StringRef function) const {
  const Symbol* symbol = find(function);
  if (symbol == nullptr || !symbol->address || functionAt(*symbol->address) != function)
    return "";
  const auto next = owners_.upper_bound(*symbol->address);
  return next == owners_.begin() ? "" : std::prev(next)->second;
}

llvm::StringSet<> Image::linkedSources() const {
  return {llvm::from_range, llvm::make_second_range(owners_)};
}

bool Image::canBeServed() const {
  const Symbol* unwinder = find("_Unwind_Find_FDE");
  return end_ <= INT32_MAX && unwinder != nullptr && unwinder->isExported;
}

std::optional<uint64_t> Image::bakedBodyOf(uint64_t stub) const {
  const auto found = bodies_.find(stub);
  return found == bodies_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace cairn::jit
