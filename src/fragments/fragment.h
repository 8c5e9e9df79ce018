// What compiling one unit gives. It is stored in the encoding of support/serial.h.
//
// Nothing in it says where in a file its function stands. It counts the source's lines, scopes and
// variables as `SourceTables` does, and assembly looks up today's.
#pragma once

#include "fragments/elf_object.h"
#include "fragments/obstacle.h"

namespace cairn::fragments {

/// A hash of a function's stable name.
enum class FunctionId : uint64_t {};
constexpr FunctionId lastOf(FunctionId) { return FunctionId{~uint64_t{0}}; }

/// An index into one of a function's `SourceTables`.
struct SourceRef {
  uint32_t function = 0; ///< An index into the fragment's `functions`.
  uint32_t index = 0;

  static auto fields(auto& self) { return std::tie(self.function, self.index); }
};

/// Offsets count from the function's symbol.
struct CodeRange {
  uint32_t begin = 0;
  uint32_t size = 0;

  uint32_t end() const { return begin + size; }
  static auto fields(auto& self) { return std::tie(self.begin, self.size); }
};

struct LocationRange {
  CodeRange range;
  std::string expression;

  static auto fields(auto& self) { return std::tie(self.range, self.expression); }
};

struct VerbatimValue {
  uint16_t form = 0;
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.form, self.bytes); }
};

/// An attribute of DWARF that depends on code.
struct CodeAttribute {
  using Offset = uint32_t;

  uint16_t name = 0;
  std::variant<VerbatimValue, Offset, std::vector<LocationRange>> value;

  static auto fields(auto& self) { return std::tie(self.name, self.value); }
};

/// A DIE of the function, without what it says of the source.
struct CodeEntry {
  uint16_t tag = 0;
  /// The subprogram, variable or label that it is an instance of, or a call site's callee.
  std::optional<SourceRef> entity;
  std::optional<SourceRef> callLine; ///< Of an inlined call.
  std::vector<CodeRange> ranges;
  std::vector<CodeAttribute> attributes;
  std::vector<CodeEntry> children;

  static auto fields(auto& self) {
    return std::tie(self.tag, self.entity, self.callLine, self.ranges, self.attributes,
                    self.children);
  }
};

struct LineRow {
  uint32_t advance = 0; ///< Bytes of code since the row before.
  SourceRef line;
  uint16_t column = 0;
  uint8_t flags = 0; ///< LLVM's DWARF2_FLAG_*.

  static auto fields(auto& self) {
    return std::tie(self.advance, self.line, self.column, self.flags);
  }
};

struct CodeDescription {
  std::vector<FunctionId> functions;
  CodeEntry subprogram;
  std::vector<LineRow> rows;

  static auto fields(auto& self) { return std::tie(self.functions, self.subprogram, self.rows); }
};

struct LargeFrameWarning {
  uint64_t size = 0;
  uint64_t limit = 0;

  static auto fields(auto& self) { return std::tie(self.size, self.limit); }
};

/// For a call to a function with `__attribute__((warning))`.
struct CallWarning {
  std::string callee;
  std::string note;
  uint64_t cookie = 0; ///< See debug_stubs.h.

  static auto fields(auto& self) { return std::tie(self.callee, self.note, self.cookie); }
};

/// For a loop pragma that could not be obeyed.
struct PassWarning {
  std::string pass;
  std::string message;
  std::optional<FunctionId> function; ///< Whose table has the line, if there is debug info.
  uint32_t line = 0;
  uint32_t column = 0;

  static auto fields(auto& self) {
    return std::tie(self.pass, self.message, self.function, self.line, self.column);
  }
};

using Warning = std::variant<LargeFrameWarning, CallWarning, PassWarning>;

struct Fragment {
  /// Set if the unit cannot be compiled by itself. All else is empty then.
  std::optional<Obstacle> obstacle;
  ElfObject code;
  std::optional<CodeDescription> description;
  std::vector<Warning> warnings;
  uint64_t microseconds = 0; ///< What compiling it took.

  static auto fields(auto& self) {
    return std::tie(self.obstacle, self.code, self.description, self.warnings, self.microseconds);
  }
};

} // namespace cairn::fragments
