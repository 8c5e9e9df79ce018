// A unit is a module with one function or variable of a source, where all else is only declared.
// Its bitcode is all that its object depends on.
#pragma once

#include "jit/prepared_module.h"

namespace cairn::jit {

/// The bitcode of a lazy function's body, to be compiled at `level`. If that is Tiered the body
/// counts its heat, and if it is optimised it comes with copies of small callees and constants.
std::string cutBody(const PreparedModule& prepared, const llvm::Function& function, Level level,
                    bool isPromoted);

/// The bitcode of a plain variable or a literal.
std::string cutVariable(const PreparedModule& prepared, const llvm::GlobalVariable& variable);

Digest digestOfCode(const PreparedModule& prepared, const llvm::Function& function);

} // namespace cairn::jit
