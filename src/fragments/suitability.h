// What in a module keeps it from being cut. The front end checks the flags.
#pragma once

#include "fragments/symbols.h"

namespace cairn::fragments {

/// Fails with an obstacle.
Error checkModule(const llvm::Module& module);

/// The same, once the fingerprints are taken.
Error checkAliases(const SymbolTable& symbols);

/// The same, for a fragment's code.
Error checkUses(const SymbolTable& symbols, const ElfObject& code);

/// Whether the assembly code in a function could act on other functions, or read a file.
bool reachesBeyondFunction(StringRef assembly);

} // namespace cairn::fragments
