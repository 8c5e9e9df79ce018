#include "jit/debug_list.h"

#include "support/bytes.h"

#include <llvm/Object/ELF.h>

namespace cairn::jit {

using runtime::DebugEntry;

void noteAddress(std::string& object, uint64_t code) {
  using File = llvm::object::ELF64LEFile;
  const auto file = orNothing(File::create(object));
  for (const File::Elf_Shdr& section :
       (file ? orNothing(file->sections()) : std::nullopt).value_or(File::Elf_Shdr_Range()))
    if ((section.sh_flags & llvm::ELF::SHF_EXECINSTR) != 0 && section.sh_size != 0)
      const_cast<File::Elf_Shdr&>(section).sh_addr = code;
}

uint64_t DebugList::add(std::string object, uint64_t code) {
  const auto room =
      orNothing(arena_.take(llvm::alignTo<16>(sizeof(DebugEntry) + object.size()), 16));
  if (!room)
    return 0;
  noteAddress(object, code);
  const DebugEntry entry{.object = room->start + sizeof entry, .size = object.size()};
  board_.write(room->start, object.insert(0, bytesOf(entry)));
  entries_[room->start] = {*room};
  join(room->start, first_);
  join(0, room->start);
  return room->start;
}

void DebugList::remove(uint64_t entry) {
  if (const auto node = entries_.extract(entry)) {
    join(node.mapped().previous, node.mapped().next);
    arena_.giveBack(node.mapped().room);
  }
}

void DebugList::join(uint64_t first, uint64_t second) {
  if (second != 0) {
    entries_[second].previous = first;
    board_.publish(second + offsetof(DebugEntry, previous), first);
  }
  (first == 0 ? first_ : entries_[first].next) = second;
  board_.publish(first == 0 ? runtime::area::desk.start + offsetof(runtime::Desk, firstDebugEntry)
                            : first + offsetof(DebugEntry, next),
                 second);
}

} // namespace cairn::jit
