// .debug_abbrev, as a program for each code: the steps that take a DIE's attributes to their
// columns and back (DWARF 5, section 7.5).
#pragma once

#include "objcodec/columns.h"

#include <vector>

namespace cairn::objcodec {

struct AttributeStep {
  enum class Action : uint8_t {
    Copy,      ///< `size` bytes as they are.
    Zeros,     ///< `size` bytes that a relocation usually fills, as a number.
    Step,      ///< `size` bytes, as the difference to the last value in `counter`.
    StepUleb,  ///< The same for a ULEB128.
    CopyUleb,  ///< A LEB128 as it is.
    CopyText,  ///< Up to and with a zero byte.
    CopyBlock, ///< A length of `size` bytes, or a ULEB128 if that is 0, and so many bytes.
    String,    ///< An index of `size` bytes, or a ULEB128 if that is 0.
    Reference, ///< Four bytes: a DIE's offset in its unit.
    Sibling,   ///< The same, to a DIE that nothing else is likely to name.
    Unknown,
  };
  enum class Counter : uint8_t { File, Line, CallLine, Address, Locations, Ranges, Offset };
  static constexpr size_t counterCount = static_cast<size_t>(Counter::Offset) + 1;

  Action action = Action::Unknown;
  uint8_t size = 0;
  Column column = Column::DieOther;
  Counter counter = Counter::File;

  /// Takes the attribute off `in`. For one that is a number, it gives the number.
  uint64_t take(Reader& in) const;
};

class Abbreviations {
public:
  /// Reads the section's first table, as far as its codes count up from 1.
  explicit Abbreviations(StringRef section);

  size_t count() const { return declarations_.size(); }
  /// These take a code from 1 to `count()`.
  ArrayRef<AttributeStep> steps(uint64_t code) const {
    return {steps_.data() + starts_[code - 1], steps_.data() + starts_[code]};
  }
  /// The bytes after the code, which mean the same in any object.
  StringRef declaration(uint64_t code) const { return declarations_[code - 1]; }

private:
  std::vector<AttributeStep> steps_;
  std::vector<uint32_t> starts_{0};
  std::vector<StringRef> declarations_;
};

} // namespace cairn::objcodec
