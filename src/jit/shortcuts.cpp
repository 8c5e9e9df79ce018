#include "jit/shortcuts.h"

#include <llvm/Object/ELF.h>

namespace cairn::jit {
namespace {

using File = llvm::object::ELF64LEFile;

/// Where the distances of direct calls and jumps are in a body. Addresses use other relocations.
Expected<std::vector<uint64_t>> findCalls(StringRef object) {
  CAIRN_ASSIGN(const File file, File::create(object));
  CAIRN_ASSIGN(const auto sections, file.sections());
  std::vector<uint64_t> offsets;
  for (const File::Elf_Shdr& section : sections) {
    if (orNothing(file.getSectionName(section)) != ".rela.text")
      continue;
    CAIRN_ASSIGN(const auto relocations, file.relas(section));
    for (const File::Elf_Rela& relocation : relocations)
      if (relocation.getType(false) == llvm::ELF::R_X86_64_PLT32)
        offsets.push_back(relocation.r_offset);
  }
  return offsets;
}

} // namespace

Expected<std::vector<Shortcut>> findShortcuts(const Image& image, ArrayRef<BakedBody> bodies,
                                              ArrayRef<std::string> objects) {
  std::vector<Shortcut> shortcuts;
  if (image.architecture() != llvm::Triple::x86_64)
    return shortcuts;
  const auto stubOf = [&](const BakedBody& body) { return *image.find(body.name)->address; };
  std::map<uint64_t, uint64_t> lasting;
  for (const BakedBody& body : bodies)
    if (const auto address = image.bakedBodyOf(stubOf(body));
        address && body.level != Level::Tiered)
      lasting[stubOf(body)] = *address;

  CAIRN_ASSIGN(const File file, File::create(image.bytes()));
  for (const auto& [body, object] : llvm::zip_equal(bodies, objects)) {
    const auto start = lasting.find(stubOf(body));
    if (start == lasting.end())
      continue;
    CAIRN_ASSIGN(const uint8_t* code, file.toMappedAddr(start->second));
    CAIRN_ASSIGN(const std::vector<uint64_t> calls, findCalls(object));
    for (const uint64_t offset : calls) {
      const uint64_t next = start->second + offset + sizeof(int32_t);
      const auto distance = static_cast<int32_t>(llvm::support::endian::read32le(code + offset));
      if (const auto callee = lasting.find(next + distance); callee != lasting.end())
        shortcuts.push_back({static_cast<uint32_t>(code + offset - file.base()),
                             static_cast<int32_t>(callee->second - next)});
    }
  }
  return shortcuts;
}

} // namespace cairn::jit
