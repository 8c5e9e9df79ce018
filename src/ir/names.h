#pragma once

#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

namespace cairn::ir {

/// Without the ".12" by which LLVM tells a module's equal names apart.
inline StringRef withoutNumber(StringRef name) {
  const auto [base, number] = name.rsplit('.');
  return !number.empty() && llvm::all_of(number, llvm::isDigit) ? base : name;
}

} // namespace cairn::ir
