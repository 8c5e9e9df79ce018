#include "ticket/shared_groups.h"

#include "support/digest.h"
#include "ticket/elf_file.h"

#include <llvm/ADT/StringExtras.h>

namespace cairn {
namespace {

using namespace llvm::ELF;
using elf::Section;

constexpr size_t markSize = 8;

/// Not a constant, which a link of cairn itself would hold.
std::string hollowMark() { return Hasher("hollow").finish().raw().take_front(markSize).str(); }

/// Empty if the group is named after a section, as some assemblers do.
Expected<StringRef> signatureOf(const elf::File& file, ArrayRef<Section> sections,
                                const Section& group) {
  CAIRN_ASSIGN(const Section* table, file.getSection(group.sh_link));
  CAIRN_ASSIGN(const StringRef names, file.getStringTableForSymtab(*table, sections));
  CAIRN_ASSIGN(const auto* symbol, file.getSymbol(table, group.sh_info));
  return symbol->getName(names);
}

/// Linkers may read mergeable sections and debug info before they choose among groups.
bool canBeHollow(const Section& section) {
  return section.sh_type == SHT_PROGBITS && section.sh_size >= markSize &&
         (section.sh_flags & (SHF_ALLOC | SHF_MERGE)) == SHF_ALLOC;
}

Expected<std::string> rewrite(const elf::File& file, ArrayRef<Section> sections,
                              const std::vector<bool>& isHollow) {
  std::string bytes = std::string(sizeof(elf::Types::Ehdr), '\0') + hollowMark();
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
  // Hollow sections lie over the mark and the others, and must still end within the file.
  bytes.resize(std::max(bytes.size(), sizeof(elf::Types::Ehdr) + largestHollow));
  elf::finishFile(bytes, file.getHeader(), headers);
  return bytes;
}

} // namespace

Error SharedGroups::pass(std::string& object, llvm::StringSet<>& seen) {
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
    if (loaded_.contains(signature) || seen.contains(signature))
      for (const uint32_t member : words.drop_front())
        if (member < sections.size())
          isHollow[member] = canBeHollow(sections[member]);
  }
  seen.insert_range(signatures);
  if (!llvm::is_contained(isHollow, true))
    return Error::success();
  hasHollowed_ = true;
  return rewrite(file, sections, isHollow).moveInto(object);
}

Error SharedGroups::passObject(std::string& object) {
  CAIRN_TRY(forecast_.addObject(object));
  return pass(object, loaded_);
}

Error SharedGroups::passArchive(llvm::MutableArrayRef<std::string> members, Extraction extraction) {
  CAIRN_ASSIGN(const std::vector<size_t> order, forecast_.addArchive(members, extraction));
  std::vector<bool> isLoaded(members.size());
  for (const size_t index : order) {
    isLoaded[index] = true;
    CAIRN_TRY(pass(members[index], loaded_));
  }
  for (size_t index = 0; index < members.size(); ++index)
    if (!isLoaded[index])
      CAIRN_TRY(pass(members[index], unloaded_));
  return Error::success();
}

bool isFreeOfHollowGroups(StringRef output) {
  return output.starts_with(ElfMagic) && !output.contains(hollowMark());
}

} // namespace cairn
