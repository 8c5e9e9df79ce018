// What the optimizer hands to the report. It needs none of LLVM's IR.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace cairn::tune {

/// What some constant arguments change in a function and in those that it passes them to.
struct Effects {
  uint32_t directCalls = 0;
  uint32_t inlinableCalls = 0; ///< Of the direct ones.
  uint32_t branches = 0;       ///< That fold.
  uint32_t instructions = 0;   ///< That fold, or get cheaper.
  uint32_t callees = 0;        ///< That are worth a copy in turn.

  static auto fields(auto& self) {
    return std::tie(self.directCalls, self.inlinableCalls, self.branches, self.instructions,
                    self.callees);
  }
};

struct Specialization {
  std::string function;               ///< Its symbol.
  std::vector<std::string> arguments; ///< "_" where the copy takes any value.
  uint32_t calls = 0;
  uint32_t size = 0;         ///< In IR instructions.
  uint32_t savedPercent = 0; ///< Of a call's instructions, as estimated.
  bool wasAsked = false;
  Effects effects;

  static auto fields(auto& self) {
    return std::tie(self.function, self.arguments, self.calls, self.size, self.savedPercent,
                    self.wasAsked, self.effects);
  }
};

/// Straight-line code.
struct Stretch {
  uint32_t instructions = 0;
  /// How often it ran in training. Without training, 0 if it is cold and 1 otherwise.
  uint64_t count = 0;

  static auto fields(auto& self) { return std::tie(self.instructions, self.count); }
};

/// The code under one symbol: a function, or a piece that was split from one.
struct Piece {
  std::string symbol;
  std::vector<Stretch> stretches; ///< In the order of their addresses.

  static auto fields(auto& self) { return std::tie(self.symbol, self.stretches); }
};

/// A function before it was optimized.
struct Outline {
  struct Call {
    uint32_t stretch = 0; ///< The index of the one that it ends.
    uint32_t callee = 0;  ///< The index of its outline.

    static auto fields(auto& self) { return std::tie(self.stretch, self.callee); }
  };

  Piece code;
  std::vector<Call> calls;

  static auto fields(auto& self) { return std::tie(self.code, self.calls); }
};

} // namespace cairn::tune
