// Where diagnostics will be shown. It decides their colour, width and language and nothing else,
// so it is a fact only of jobs that print something.
#pragma once

#include "job/compile_plan.h"

namespace cairn {

struct Display {
  bool isTerminal = false; ///< Of stderr.
  /// The width that the compiler would find: GCC asks stdin, and clang stdout.
  uint32_t columns = 0;
  std::vector<std::string> variables; ///< "NAME=value" for TERM, NO_COLOR, LANG and their kin.

  static auto fields(auto& self) { return std::tie(self.isTerminal, self.columns, self.variables); }
};

/// Only what compilers of that family look at.
Display currentDisplay(CompilerFamily family);
bool isClangDisplayVariable(StringRef name);
bool isGccDisplayVariable(StringRef name);

/// Whether stdout and stderr lead to one place, where their order shows.
enum class Streams : uint8_t { Apart, Joined, OneTerminal };
Streams currentStreams();
/// The value of a Streams fact.
Digest digestOf(Streams streams);

/// The subject of a Display fact, and back.
StringRef displaySubject(CompilerFamily family);
CompilerFamily familyOfDisplay(StringRef subject);

} // namespace cairn
