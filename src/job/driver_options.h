// Splits a command line with clang's own option table, which knows GCC's options as well.
#pragma once

#include "support/error.h"

#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>

namespace cairn {

/// `arguments` begin with argv[0], and must outlive the list, whose indices leave it out. Fails
/// with a bypassError if the last option lacks its value.
Expected<llvm::opt::InputArgList> parseDriverOptions(ArrayRef<std::string> arguments);

} // namespace cairn
