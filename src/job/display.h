// Where diagnostics will be shown. It decides their colour, width and language and nothing else,
// so it is a fact only of jobs that print something.
#pragma once

#include "support/error.h"

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace cairn {

struct Display {
  bool isTerminal = false;            ///< Of stderr.
  uint32_t columns = 0;               ///< Of stderr.
  uint32_t inputColumns = 0;          ///< Of stdin, which is where GCC asks.
  uint32_t outputColumns = 0;         ///< Of stdout, which is where clang asks.
  std::vector<std::string> variables; ///< "NAME=value" for TERM, NO_COLOR, LANG and their kin.

  static auto fields(auto& self) {
    return std::tie(self.isTerminal, self.columns, self.inputColumns, self.outputColumns,
                    self.variables);
  }
};

Display currentDisplay();
bool isDisplayVariable(StringRef name);

} // namespace cairn
