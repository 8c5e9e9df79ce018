// Chooses the functions that the optimiser may inline into a body.
#pragma once

#include "jit/prepared_module.h"

namespace cairn::jit {

/// The definitions that `root` calls directly, or by way of others that `accept` has taken.
std::vector<const llvm::Function*> findCallees(const llvm::Function& root,
                                               function_ref<bool(const llvm::Function&)> accept);

std::vector<const llvm::Function*> chooseCallees(const PreparedModule& prepared,
                                                 const llvm::Function& root, bool isPromoted);

} // namespace cairn::jit
