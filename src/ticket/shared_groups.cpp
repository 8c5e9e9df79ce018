#include "ticket/shared_groups.h"

#include "ticket/elf_file.h"

#include <llvm/ADT/StringExtras.h>

namespace cairn {
namespace {

using namespace llvm::ELF;
using elf::Section;

/// Empty if the group is named after a section, as some assemblers do.
Expected<StringRef> signatureOf(const elf::File& file, ArrayRef<Section> sections,
                                const Section& group) {
  CAIRN_ASSIGN(const Section* table, file.getSection(group.sh_link));
  CAIRN_ASSIGN(const StringRef names, file.getStringTableForSymtab(*table, sections));
  CAIRN_ASSIGN(const auto* symbol, file.getSymbol(table, group.sh_info));
  return symbol->getName(names);
}

/// Linkers may read mergeable sections and debug info before they choose among groups.
bool isReadOnlyIfKept(const Section& section) {
  return section.sh_type == SHT_PROGBITS &&
         (section.sh_flags & (SHF_ALLOC | SHF_MERGE)) == SHF_ALLOC;
}

Expected<std::string> rewrite(const elf::File& file, ArrayRef<Section> sections,
                              const std::vector<bool>& isHollow) {
  std::string bytes(sizeof(elf::Types::Ehdr), '\0');
  std::vector<Section> headers = sections.vec();
  uint64_t largestHollow = 0;
  for (size_t number = 1; number < headers.size(); ++number) {
    Section& header = headers[number];
    if (header.sh_type == SHT_RELA && header.sh_info < isHollow.size() && isHollow[header.sh_info])
      header.sh_size = 0;
    header.sh_offset = sizeof(elf::Types::Ehdr);
    if (header.sh_type == SHT_NOBITS || header.sh_size == 0)
      continue;
    CAIRN_ASSIGN(const auto contents, file.getSectionContents(sections[number]));
    if (isHollow[number])
      largestHollow = std::max<uint64_t>(largestHollow, contents.size());
    else
      header.sh_offset = elf::appendAligned(bytes, llvm::toStringRef(contents));
  }
  // Hollow sections lie over the others, and must still end within the file.
  bytes.resize(std::max(bytes.size(), sizeof(elf::Types::Ehdr) + largestHollow));
  elf::finishFile(bytes, file.getHeader(), headers);
  return bytes;
}

} // namespace

Expected<std::string> SharedGroups::pass(std::string object, Loading loading) {
  CAIRN_ASSIGN(const elf::File file, elf::File::create(object));
  CAIRN_ASSIGN(const ArrayRef<Section> sections, file.sections());
  std::vector<bool> isHollow(sections.size());
  std::vector<StringRef> signatures;
  for (const Section& group : sections) {
    if (group.sh_type != SHT_GROUP)
      continue;
    CAIRN_ASSIGN(const auto words, file.getSectionContentsAsArray<elf::Types::Word>(group));
    CAIRN_ASSIGN(const StringRef signature, signatureOf(file, sections, group));
    if (words.empty() || words.front() != GRP_COMDAT || signature.empty())
      continue;
    signatures.push_back(signature);
    if (offered_.contains(signature))
      for (const uint32_t member : words.drop_front())
        if (member < sections.size())
          isHollow[member] = isReadOnlyIfKept(sections[member]);
  }
  if (loading == Loading::Certain)
    offered_.insert_range(signatures);
  if (!llvm::is_contained(isHollow, true))
    return object;
  return rewrite(file, sections, isHollow);
}

} // namespace cairn
