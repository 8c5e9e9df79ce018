// The code of a stub, which is the same for every function. See runtime/board.h.
#pragma once

#include "support/error.h"

#include <llvm/TargetParser/Triple.h>

namespace cairn::jit {

constexpr unsigned stubAlignment = 16;

/// A source's stubs follow a symbol with this name and its tag, which has a stub's room to itself.
constexpr StringRef ownerPrefix = "cairn.stubs.";

std::string stubCode(llvm::Triple::ArchType architecture);

} // namespace cairn::jit
