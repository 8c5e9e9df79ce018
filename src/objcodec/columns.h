// A column gathers values of one sort from all over an object, so that they compress together and
// an edit disturbs few of them.
//
//   columns = length* data*     one of each for every Column, in order
//
// Lengths and numbers are ULEB128; a signed number is in zigzag form. support/serial.h has the same
// encoding, but a hit reads hundreds of thousands of these, so here every step is inline.
#pragma once

#include "support/error.h"

#include <array>
#include <cstring>
#include <string>

namespace cairn::objcodec {

/// Neighbours have like statistics, since small ones share a block of the compressor.
enum class Column : uint8_t {
  Names,
  DebugStrings,
  Code,
  Data,
  Frames,
  Lines,
  Abbreviations,
  Expressions,
  ListKinds,
  ListRanges,
  DieCodes,
  DieStrings,
  DieReferences,
  DieTargets,
  DieFiles,
  DieLines,
  DieColumns,
  DieIndexes,
  DieSizes,
  DieOther,
  Layout,
  Sizes,
  Symbols,
  NameModes,
  NameHashes,
  CodePlaces,
  CodeTypes,
  CodeSymbols,
  CodeAddends,
  DebugPlaces,
  DebugTypes,
  DebugSymbols,
  DebugAddends,
};
constexpr size_t columnCount = static_cast<size_t>(Column::DebugAddends) + 1;

/// Differences wrap around, so they are unsigned throughout.
constexpr uint64_t zigzag(uint64_t difference) { return difference << 1 ^ -(difference >> 63); }
constexpr uint64_t unzigzag(uint64_t number) { return number >> 1 ^ -(number & 1); }

template <class T> T loadAt(const char* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}
template <class T> void storeAt(char* place, const T& value) {
  std::memcpy(place, &value, sizeof value);
}

constexpr size_t maxNumberSize = 10;
/// Gives the end of the number.
inline char* storeNumber(char* place, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    *place++ = static_cast<char>(number | 0x80);
  *place++ = static_cast<char>(number);
  return place;
}

class Writer {
public:
  void byte(uint8_t value) { data.push_back(static_cast<char>(value)); }
  void bytes(StringRef values) { data += values; }
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7)
      byte(value | 0x80);
    byte(value);
  }
  void difference(uint64_t value, uint64_t from) { number(zigzag(value - from)); }
  /// Writes the difference to `last`, which then becomes `value`.
  void step(uint64_t value, uint64_t& last) { difference(value, std::exchange(last, value)); }

  std::string data;
};

/// Reads a column or a section. Past the end it gives zeros and empty strings, and is `failed`.
class Reader {
public:
  Reader() = default;
  explicit Reader(StringRef bytes) : next_(bytes.begin()), end_(bytes.end()) {}

  StringRef rest() const { return {next_, static_cast<size_t>(end_ - next_)}; }
  const char* position() const { return next_; }
  bool atEnd() const { return next_ == end_; }
  bool failed() const { return failed_; }
  void fail() {
    failed_ = true;
    next_ = end_;
  }

  uint8_t byte() {
    if (next_ != end_) [[likely]]
      return *next_++;
    failed_ = true;
    return 0;
  }
  StringRef bytes(uint64_t count) {
    if (count <= rest().size()) [[likely]]
      return {std::exchange(next_, next_ + count), count};
    fail();
    return "";
  }
  /// A little-endian number of up to eight bytes.
  uint64_t fixed(size_t size) {
    uint64_t value = 0;
    const StringRef digits = bytes(size);
    std::memcpy(&value, digits.data(), digits.size());
    return value;
  }
  [[gnu::always_inline]] uint64_t number() {
    // Numbers of one and of two bytes come in no order, so a branch between them would be slow.
    if (end_ - next_ >= 2) [[likely]] {
      const uint64_t pair = loadAt<uint16_t>(next_), isLong = pair >> 7 & 1;
      if ((pair & 0x8080) != 0x8080) [[likely]] {
        next_ += 1 + isLong;
        return (pair & 0x7F) | (pair >> 1 & 0x3F80 & -isLong);
      }
    }
    Reader copy = *this; // If `this` escaped, no reader could stay in registers.
    const uint64_t value = copy.longNumber();
    *this = copy;
    return value;
  }
  [[gnu::always_inline]] uint64_t difference(uint64_t from) { return from + unzigzag(number()); }
  [[gnu::always_inline]] uint64_t step(uint64_t& last) { return last = difference(last); }

private:
  [[gnu::noinline]] uint64_t longNumber() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint64_t digit = byte();
      value |= (digit & 0x7F) << shift;
      if (digit < 0x80)
        return value;
    }
    fail();
    return 0;
  }

  const char* next_ = "";
  const char* end_ = next_;
  bool failed_ = false;
};

template <class T> struct ColumnSet : std::array<T, columnCount> {
  T& operator[](Column column) { return this->data()[static_cast<size_t>(column)]; }
};
using Writers = ColumnSet<Writer>;
using Readers = ColumnSet<Reader>;

std::string closeColumns(const Writers& columns);
/// Nothing unless the lengths add up.
std::optional<Readers> openColumns(StringRef bytes);

} // namespace cairn::objcodec
