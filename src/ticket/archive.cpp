#include "ticket/archive.h"

#include "ticket/magic.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace cairn {
namespace {

constexpr size_t nameWidth = 16, sizeOffset = 48, sizeWidth = 10, headerSize = 60;
constexpr StringRef headerEnd = "`\n";

StringRef rawName(StringRef header) { return header.take_front(nameWidth).rtrim(' '); }

uint64_t spaceFor(const ArchiveMember& member) {
  return headerSize + llvm::alignTo(member.bytes.size(), 2);
}

template <class Number>
Expected<std::string> moveIndex(StringRef index, const MemberMoves& offsets) {
  using namespace llvm::support;
  const auto at = [&](size_t place) {
    return endian::read<Number>(index.data() + place * sizeof(Number), llvm::endianness::big);
  };
  const size_t room = index.size() / sizeof(Number);
  if (room == 0 || at(0) >= room)
    return makeError("its index is cut short");
  std::string moved = index.str();
  for (size_t place = 1; place <= at(0); ++place) {
    const auto found = offsets.find(at(place));
    if (found == offsets.end())
      return makeError("its index names no member");
    if (found->second > std::numeric_limits<Number>::max())
      return makeError("its objects would take more than 4 GB");
    endian::write<Number>(&moved[place * sizeof(Number)], found->second, llvm::endianness::big);
  }
  return moved;
}

} // namespace

bool isArchive(StringRef bytes) { return bytes.starts_with(archiveMagic); }

Expected<std::vector<ArchiveMember>> readArchive(StringRef archive) {
  std::vector<ArchiveMember> members;
  StringRef longNames;
  for (uint64_t offset = archiveMagic.size(); offset < archive.size();
       offset += spaceFor(members.back())) {
    const StringRef header = archive.substr(offset, headerSize);
    const StringRef rest = archive.substr(offset + headerSize);
    StringRef name = rawName(header);
    const bool isElsewhere =
        archive.starts_with(thinArchiveMagic) && !llvm::is_contained({"/", "//", "/SYM64/"}, name);
    uint64_t size = 0, nameOffset = 0;
    if (header.size() < headerSize || !header.ends_with(headerEnd) ||
        (!isElsewhere && header.substr(sizeOffset, sizeWidth).rtrim(' ').getAsInteger(10, size)) ||
        size > rest.size())
      return makeError("the archive is damaged at byte " + Twine(offset));
    if (name == "//")
      longNames = rest.take_front(size);
    if (!name.consume_front("/"))
      name.consume_back("/");
    else if (name.consumeInteger(10, nameOffset))
      name = "";
    else
      name = longNames.substr(nameOffset).split("/\n").first;
    members.push_back({name, header, rest.take_front(size), offset});
  }
  return members;
}

Expected<std::string>
moveOrigins(StringRef thinArchive,
            function_ref<Expected<const MemberMoves*>(StringRef name)> movesOf) {
  std::string moved = thinArchive.str();
  const auto members = orNothing(readArchive(thinArchive)); // The linker reports any damage.
  for (const ArchiveMember& member : members.value_or(std::vector<ArchiveMember>())) {
    const auto [name, digits] = rawName(member.header).split(':');
    uint64_t origin = 0;
    if (!name.starts_with("/") || digits.take_while(llvm::isDigit).getAsInteger(10, origin))
      continue;
    CAIRN_ASSIGN(const MemberMoves* moves, movesOf(member.name));
    if (moves == nullptr)
      continue;
    const auto move = moves->find(origin);
    if (move == moves->end())
      return makeError(member.name +
                       " has changed since this thin archive was made; make it again");
    const std::string field = llvm::formatv("{0,-16}", (name + ":" + Twine(move->second)).str());
    if (field.size() > nameWidth)
      return makeError(member.name + " is too large for a thin archive; run: cairn materialize " +
                       member.name);
    moved.replace(member.offset, nameWidth, field);
  }
  return moved;
}

MemberMoves placeMembers(ArrayRef<ArchiveMember> members) {
  MemberMoves offsets;
  uint64_t end = archiveMagic.size();
  for (const ArchiveMember& member : members)
    offsets[member.offset] = std::exchange(end, end + spaceFor(member));
  return offsets;
}

Error writeArchive(ArrayRef<ArchiveMember> members, function_ref<Error(StringRef)> sink) {
  const MemberMoves offsets = placeMembers(members);
  CAIRN_TRY(sink(archiveMagic));
  for (const ArchiveMember& member : members) {
    StringRef bytes = member.bytes;
    std::string index;
    if (const StringRef name = rawName(member.header); name == "/" || name == "/SYM64/") {
      CAIRN_ASSIGN(index,
                   (name == "/" ? moveIndex<uint32_t> : moveIndex<uint64_t>)(bytes, offsets));
      bytes = index;
    }
    CAIRN_TRY(sink(llvm::formatv("{0}{1,-10}{2}", member.header.take_front(sizeOffset),
                                 bytes.size(), headerEnd)
                       .str()));
    CAIRN_TRY(sink(bytes));
    CAIRN_TRY(sink(bytes.size() % 2 != 0 ? "\n" : ""));
  }
  return Error::success();
}

} // namespace cairn
