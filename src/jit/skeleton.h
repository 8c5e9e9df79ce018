// A skeleton is what the linker gets of a source: its data and its fixed functions, a stub for each
// lazy function, and a table that names all that their bodies need from other files. So the link
// takes the same members and libraries as the native one, and fails where that would.
#pragma once

#include "jit/prepared_module.h"

namespace cairn::jit {

/// Whether a declaration is one that the link must resolve.
bool isImport(const PreparedModule& prepared, const llvm::GlobalValue& global);

/// It is in the context of `prepared`.
std::unique_ptr<llvm::Module> makeSkeleton(const PreparedModule& prepared);

} // namespace cairn::jit
