#include "ticket/ticket.h"

#include "support/serial.h"
#include "ticket/elf_file.h"
#include "ticket/magic.h"
#include "ticket/x86_64.h"

namespace cairn {
namespace {

using namespace llvm::ELF;
using elf::Section;
using Checksum = llvm::support::ulittle64_t;

constexpr size_t checksumOffset = ticketMagicOffset + ticketMagic.size();
constexpr size_t payloadOffset = checksumOffset + sizeof(Checksum);

enum SectionNumber : uint8_t {
  Null,
  Payload,
  Trap,
  TrapRelocation,
  Tls,
  Stack,
  Symbols,
  Names,
  Count
};

struct Definition {
  StringRef name;
  bool isThreadLocal = false;
};

Expected<std::vector<Definition>> definitionsOf(const elf::File& file) {
  std::vector<Definition> definitions;
  CAIRN_ASSIGN(const auto sections, file.sections());
  CAIRN_ASSIGN(const StringRef sectionNames, file.getSectionStringTable(sections));
  for (const Section& section : sections) {
    CAIRN_ASSIGN(const StringRef name, file.getSectionName(section, sectionNames));
    if (name.starts_with(".gnu.lto_") || name == ".llvm.lto" || name.ends_with(".dwo") ||
        name == "__clangast")
      return makeError("other tools read its section " + name);
  }
  CAIRN_TRY(elf::forEachGlobal(file, [&](StringRef name, const elf::Types::Sym& symbol) {
    if (!symbol.isUndefined())
      definitions.push_back({name, symbol.getType() == STT_TLS});
  }));
  return definitions;
}

std::string refusal(StringRef name) {
  std::string text = ("cairn: " + name +
                      " is a ticket, not an object; put cairn before the link command "
                      "(CMAKE_<LANG>_LINKER_LAUNCHER=cairn), or run: cairn materialize " +
                      name)
                         .str();
  llvm::replace(text, '@', '?'); // It would begin a symbol's version.
  return text;
}

class TicketWriter {
public:
  std::string write(elf::Types::Ehdr header, ArrayRef<Definition> definitions, StringRef name,
                    StringRef payload) {
    addSymbol(refusal(name), STB_GLOBAL, STT_NOTYPE, Null, STV_HIDDEN);
    // All are weak, so that no clash between two tickets hides the refusal.
    for (const auto& [symbol, isThreadLocal] : definitions)
      addSymbol(symbol, STB_WEAK, isThreadLocal ? STT_TLS : STT_NOTYPE, isThreadLocal ? Tls : Trap);
    elf::Types::Rela toRefusal{}, overflowing{};
    toRefusal.setSymbolAndType(1, pointerRelocation, /*IsMips64EL=*/false);
    overflowing.setSymbolAndType(1, shortRelocation, /*IsMips64EL=*/false);
    overflowing.r_offset = sizeof(uint64_t);
    overflowing.r_addend = int64_t{1} << 40;

    add(Payload, ".cairn.ticket", SHT_PROGBITS, SHF_EXCLUDE,
        std::string(ticketMagic) + std::string(sizeof(Checksum), '\0') + encode(payload));
    add(Trap, ".init_array", SHT_INIT_ARRAY, SHF_ALLOC | SHF_WRITE,
        std::string(2 * sizeof(uint64_t), '\0'));
    Section& relocation = add(TrapRelocation, ".rela.init_array", SHT_RELA, SHF_INFO_LINK,
                              bytesOf(std::array{toRefusal, overflowing}));
    relocation.sh_link = Symbols;
    relocation.sh_info = Trap;
    relocation.sh_entsize = sizeof toRefusal;
    add(Tls, ".tbss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS, "").sh_size = 8;
    add(Stack, ".note.GNU-stack", SHT_PROGBITS, 0, "");
    Section& symbols = add(Symbols, ".symtab", SHT_SYMTAB, 0, symbols_);
    symbols.sh_link = Names;
    symbols.sh_info = 1;
    symbols.sh_entsize = sizeof(elf::Types::Sym);
    add(Names, ".strtab", SHT_STRTAB, 0, names_ + ".strtab" + '\0');

    header.e_shnum = Count;
    header.e_shstrndx = Names;
    elf::finishFile(file_, header, sections_);
    const Checksum sum(checksum(StringRef(file_).drop_front(payloadOffset)));
    file_.replace(checksumOffset, sizeof sum, bytesOf(sum));
    return std::move(file_);
  }

private:
  uint32_t addName(StringRef name) {
    const uint32_t offset = names_.size();
    (names_ += name) += '\0';
    return offset;
  }

  void addSymbol(StringRef name, uint8_t binding, uint8_t type, SectionNumber section,
                 uint8_t visibility = STV_DEFAULT) {
    elf::Types::Sym symbol{};
    symbol.st_name = addName(name);
    symbol.setBindingAndType(binding, type);
    symbol.setVisibility(visibility);
    symbol.st_shndx = section;
    symbols_ += bytesOf(symbol);
  }

  Section& add(SectionNumber number, StringRef name, uint32_t type, uint64_t flags,
               StringRef contents) {
    Section& section = sections_[number];
    section.sh_name = addName(name);
    section.sh_type = type;
    section.sh_flags = flags;
    section.sh_offset = elf::appendAligned(file_, contents);
    section.sh_size = contents.size();
    section.sh_addralign = 8;
    return section;
  }

  std::string file_ = std::string(ticketMagicOffset, '\0');
  std::string names_ = std::string(1, '\0');
  std::string symbols_ = std::string(sizeof(elf::Types::Sym), '\0');
  std::array<Section, Count> sections_{};
};

} // namespace

std::optional<std::string> makeTicket(StringRef object, StringRef name, StringRef payload) {
  const auto file = orNothing(elf::File::create(object));
  if (!file)
    return std::nullopt;
  const elf::Types::Ehdr& header = file->getHeader();
  if (!header.checkMagic() || header.getFileClass() != ELFCLASS64 || header.e_type != ET_REL ||
      header.e_machine != ticketMachine)
    return std::nullopt;
  const auto definitions = orNothing(definitionsOf(*file));
  if (!definitions)
    return std::nullopt;
  return TicketWriter().write(header, *definitions, name, payload);
}

bool isTicket(StringRef bytes) {
  return bytes.starts_with(ElfMagic) && bytes.substr(ticketMagicOffset).starts_with(ticketMagic);
}

Expected<std::string> payloadOf(StringRef ticket) {
  const StringRef rest = ticket.substr(payloadOffset);
  if (!ticket.substr(checksumOffset).starts_with(bytesOf(Checksum(checksum(rest)))))
    return makeError("it is a ticket that has been damaged, or edited by a tool such as strip");
  std::string payload;
  Decoder(rest).get(payload);
  return payload;
}

} // namespace cairn
