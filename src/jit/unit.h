// A unit is a module with one function or variable of a source, where all else is only declared.
// It shares the source's context. Its bitcode is all that its object depends on.
#pragma once

#include "jit/prepared_module.h"

namespace cairn::jit {

/// A lazy function's body, to be compiled at `level`. If that is Tiered the body
/// counts its heat, and if it is optimised it comes with copies of small callees and constants.
std::unique_ptr<llvm::Module> cutBody(const PreparedModule& prepared,
                                      const llvm::Function& function, Level level, bool isPromoted);

/// A plain variable or a literal.
std::unique_ptr<llvm::Module> cutVariable(const PreparedModule& prepared,
                                          const llvm::GlobalVariable& variable);

std::string bitcodeOf(const llvm::Module& unit);
Digest digestOfCode(const PreparedModule& prepared, const llvm::Function& function);

} // namespace cairn::jit
