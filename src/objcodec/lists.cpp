#include "objcodec/lists.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/LEB128.h>

namespace cairn::objcodec {
namespace {

using namespace llvm::dwarf;

/// What ListKinds says. Higher numbers stand for one byte, `Literal` less.
enum Kind : uint8_t { Pair, Base, Indexed, Literal };

constexpr size_t headerSize = 12;
constexpr uint64_t longestExpression = 127;

bool isOld(Role role) { return role == Role::OldLocations || role == Role::OldRanges; }
bool hasExpressions(Role role) { return role == Role::Locations || role == Role::OldLocations; }

/// Only the shortest form of a number comes back the same.
uint64_t takeShortest(Reader& in) {
  const char* const start = in.position();
  const uint64_t value = in.number();
  if (in.position() - start != llvm::getULEB128Size(value))
    in.fail();
  return value;
}

struct Entry {
  Kind kind = Pair;
  uint64_t start = 0; ///< An address, or the index of one.
  uint64_t length = 0;
  StringRef expression;
};

/// These two leave `in` failed if no entry starts there.
Entry takeOldEntry(Role role, Reader& in) {
  Entry entry{Pair, in.fixed(8)};
  const uint64_t end = in.fixed(8);
  // The end of a list, and a new base address, have no expression.
  if (end == 0 && (entry.start == 0 || entry.start == UINT64_MAX))
    return {Base, entry.start};
  entry.length = end - entry.start;
  if (hasExpressions(role))
    entry.expression = in.bytes(in.fixed(2));
  if (end < entry.start || end > UINT32_MAX || entry.expression.size() > longestExpression)
    in.fail();
  return entry;
}

Entry takeEntry(Role role, Reader& in) {
  static_assert(+DW_LLE_base_addressx == +DW_RLE_base_addressx &&
                +DW_LLE_startx_length == +DW_RLE_startx_length &&
                +DW_LLE_offset_pair == +DW_RLE_offset_pair);
  const uint8_t code = in.byte();
  if (code == DW_LLE_base_addressx)
    return {Base, takeShortest(in)};
  Entry entry{code == DW_LLE_offset_pair ? Pair : Indexed, takeShortest(in), takeShortest(in)};
  if (entry.kind == Pair && std::exchange(entry.length, entry.length - entry.start) < entry.start)
    in.fail();
  if (hasExpressions(role))
    entry.expression = in.bytes(in.byte());
  if ((code != DW_LLE_offset_pair && code != DW_LLE_startx_length) ||
      entry.expression.size() > longestExpression)
    in.fail();
  return entry;
}

/// The last address and the last index.
class Starts {
public:
  explicit Starts(Role role) : old_(isOld(role)) {}

  uint64_t& before(Kind kind) {
    if (kind == Pair)
      return address_;
    if (old_)
      index_ = 0;
    return index_;
  }

private:
  bool old_;
  uint64_t address_ = 0, index_ = 0;
};

char* storeEntry(char* out, Role role, const Entry& entry) {
  if (isOld(role)) {
    storeAt(out, entry.start);
    storeAt(out + 8, entry.kind == Base ? 0 : entry.start + entry.length);
    return out + 16;
  }
  *out = entry.kind == Pair   ? DW_LLE_offset_pair
         : entry.kind == Base ? DW_LLE_base_addressx
                              : DW_LLE_startx_length;
  out = storeNumber(out + 1, entry.start);
  return entry.kind == Base
             ? out
             : storeNumber(out, entry.length + (entry.kind == Pair ? entry.start : 0));
}

} // namespace

void writeLists(const Section& section, Writers& columns) {
  Writer &kinds = columns[Column::ListKinds], &ranges = columns[Column::ListRanges],
         &expressions = columns[Column::Expressions];
  const Role role = section.role;
  Reader in(section.bytes);
  if (!isOld(role) && section.bytes.size() >= headerSize) {
    const StringRef header = in.bytes(headerSize);
    expressions.bytes(header);
    const size_t count = std::min<size_t>(loadAt<uint32_t>(header.end() - 4), in.rest().size() / 4);
    kinds.number(count);
    for (uint64_t done = 0, last = 0; done < count; ++done)
      ranges.step(in.fixed(4), last);
  }
  for (Starts starts(role); !in.atEnd();) {
    Reader ahead = in;
    const Entry entry = isOld(role) ? takeOldEntry(role, ahead) : takeEntry(role, ahead);
    if (ahead.failed()) {
      kinds.number(Literal + in.byte());
      continue;
    }
    in = ahead;
    kinds.number(entry.kind);
    ranges.step(entry.start, starts.before(entry.kind));
    if (entry.kind == Base)
      continue;
    ranges.number(entry.length);
    if (hasExpressions(role)) {
      expressions.byte(entry.expression.size());
      expressions.bytes(entry.expression);
    }
  }
}

bool readLists(Room room, Role role, Readers& columns) {
  Reader &kinds = columns[Column::ListKinds], &ranges = columns[Column::ListRanges],
         &expressions = columns[Column::Expressions];
  char* out = room.begin();
  if (!isOld(role) && room.size() >= headerSize) {
    std::ranges::copy(expressions.bytes(headerSize), out);
    out += headerSize;
    const uint64_t count = kinds.number();
    if (count > (room.size() - headerSize) / 4)
      return false;
    for (uint64_t done = 0, last = 0; done < count; ++done, out += 4)
      storeAt<uint32_t>(out, ranges.step(last));
  }
  for (Starts starts(role); out < room.end();) {
    const uint64_t kind = kinds.number();
    if (kind >= Literal) {
      *out++ = static_cast<char>(kind - Literal);
      continue;
    }
    Entry entry{static_cast<Kind>(kind)};
    entry.start = ranges.step(starts.before(entry.kind));
    entry.length = kind == Base ? 0 : ranges.number();
    out = storeEntry(out, role, entry);
    if (kind == Base || !hasExpressions(role))
      continue;
    const StringRef expression = expressions.bytes(expressions.byte());
    storeAt<uint16_t>(out, expression.size());
    out += isOld(role) ? 2 : 1;
    if (static_cast<ptrdiff_t>(expression.size()) > room.end() - out)
      return false;
    out = std::ranges::copy(expression, out).out;
  }
  return out == room.end();
}

} // namespace cairn::objcodec
