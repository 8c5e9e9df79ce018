// All of a source's product that an image depends on. The code of lazy functions is no part of it.
#pragma once

#include "support/serial.h"

namespace cairn::jit {

struct PreparedModule;

// With these limits, a program's new variables always fit on its board.
constexpr uint64_t largestPlainVariable = 0x10000;
constexpr size_t maxNewVariables = 100;

/// Something that must not change under a running program. Several may share a subject, as
/// overloaded functions do.
struct Trait {
  std::string subject; ///< Such as "the layout of Point".
  Digest value;
  /// For lambdas, whose symbols are numbered by their order: the one that `value` is the code of.
  std::string lambda;
  bool isLayout = false;

  static auto fields(auto& self) {
    return std::tie(self.subject, self.value, self.lambda, self.isLayout);
  }
};

struct Outline {
  enum class Kind : uint8_t {
    Import,
    Function,      ///< A lazy one.
    PlainVariable, ///< One that can be added to a running program.
    Variable,
    Fixed, ///< Another function, or an alias.
  };
  friend constexpr Kind lastOf(Kind) { return Kind::Fixed; }

  struct Symbol {
    std::string name;
    Kind kind = Kind::Import;
    /// Whether it makes no difference to other files if this one has it: it is a static, or each
    /// file that uses it has an equal one.
    bool isOwn = false;
    uint64_t shape = 0; ///< A hash of its linkage and of what the skeleton has for it.

    static auto fields(auto& self) {
      return std::tie(self.name, self.kind, self.isOwn, self.shape);
    }
  };

  std::vector<Symbol> symbols; ///< By name, and without literals.
  std::vector<Trait> traits;
  /// Of the lists of constructors and the like. Of all the product, if it is not cut up.
  Digest rest;
  bool isCut = false;

  const Symbol* find(StringRef name) const;
  static auto fields(auto& self) {
    return std::tie(self.symbols, self.traits, self.rest, self.isCut);
  }
};

Outline outlineOf(const PreparedModule& prepared);

} // namespace cairn::jit
