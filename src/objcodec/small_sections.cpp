#include "objcodec/small_sections.h"

namespace cairn::objcodec {
namespace {

/// Calls `change` on the second word of each record: 0 in a CIE, a distance in an FDE.
void changeFrames(Room frames, function_ref<uint32_t(uint32_t place, uint32_t word)> change) {
  for (size_t at = 0; at + 8 <= frames.size();) {
    const auto length = loadAt<uint32_t>(&frames[at]);
    if (length < 4)
      return;
    storeAt(&frames[at + 4], change(at + 4, loadAt<uint32_t>(&frames[at + 4])));
    at += size_t{4} + length;
  }
}

} // namespace

bool writeGroup(StringRef bytes, uint32_t number, Writers& columns) {
  if (bytes.size() % 4 != 0)
    return false;
  Reader in(bytes);
  columns[Column::Symbols].number(in.fixed(4));
  for (uint64_t last = number; !in.atEnd();)
    columns[Column::Symbols].step(in.fixed(4), last);
  return true;
}

bool readGroup(Room room, uint32_t number, Readers& columns) {
  storeAt<uint32_t>(room.data(), columns[Column::Symbols].number());
  uint64_t last = number;
  for (size_t at = 4; at < room.size(); at += 4)
    storeAt<uint32_t>(&room[at], columns[Column::Symbols].step(last));
  return true;
}

void writeSymbolList(StringRef bytes, Writers& columns) {
  uint64_t last = 0;
  for (Reader in(bytes); !in.atEnd();)
    columns[Column::Symbols].step(in.number(), last);
}

bool readSymbolList(Room room, Readers& columns) {
  char* out = room.begin();
  for (uint64_t last = 0; out < room.end();)
    out = storeNumber(out, columns[Column::Symbols].step(last));
  return out == room.end();
}

bool writeStringOffsets(StringRef bytes, StringTable& strings, Writers& columns) {
  if (bytes.size() % 4 != 0)
    return false;
  Reader in(bytes);
  for (uint32_t last = StringTable::none; !in.atEnd();)
    strings.write(in.fixed(4), last, columns);
  return true;
}

bool readStringOffsets(Room room, StringTable& strings, Readers& columns) {
  uint32_t last = StringTable::none;
  for (size_t at = 0; at < room.size(); at += 4)
    storeAt<uint32_t>(&room[at], strings.read(last, columns));
  return true;
}

void writeSparse(StringRef bytes, Writers& columns) {
  const StringRef start = bytes.rtrim('\0');
  columns[Column::Data].number(start.size());
  columns[Column::Data].bytes(start);
}

bool readSparse(Room room, Readers& columns) {
  const StringRef start = columns[Column::Data].bytes(columns[Column::Data].number());
  if (start.size() > room.size())
    return false;
  std::fill(std::ranges::copy(start, room.begin()).out, room.end(), 0);
  return true;
}

void writeFrames(StringRef bytes, Writers& columns) {
  std::string& column = columns[Column::Frames].data;
  column += bytes;
  uint32_t last = 0;
  changeFrames({column.data() + column.size() - bytes.size(), bytes.size()},
               [&](uint32_t place, uint32_t distance) {
                 return place - distance - std::exchange(last, place - distance);
               });
}

bool readFrames(Room room, Readers& columns) {
  const StringRef bytes = columns[Column::Frames].bytes(room.size());
  if (bytes.size() != room.size())
    return false;
  std::ranges::copy(bytes, room.begin());
  uint32_t last = 0;
  changeFrames(room, [&](uint32_t place, uint32_t step) { return place - (last += step); });
  return true;
}

} // namespace cairn::objcodec
