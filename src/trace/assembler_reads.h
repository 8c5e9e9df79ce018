// Whether a compile's assembler may read a file, through `.incbin` or `.include`. On a distcc or
// icecream worker no trace would show that.
#pragma once

#include "support/error.h"

namespace cairn {

/// `text` is C or C++ after preprocessing. In doubt, as for a directive that assembler macros or
/// operands could piece together, the answer is yes.
bool mayMakeAssemblerRead(StringRef text);

} // namespace cairn
