// Hashes declarations and definitions as the front end left them, in one walk and with no copy.
//
// A fingerprint covers all that `ModuleCopier` copies, and nothing that it leaves out: names of
// values and types, positions in the source, and debug info about types.
#pragma once

#include "fragments/loose_numbers.h"

namespace cairn::fragments {

/// Sets every symbol's `declaration` and `definition`. Fails on what it cannot describe.
Error takeFingerprints(SymbolTable& symbols, LooseTest isLoose);

/// Of what every unit gets from the module: its target and its flags.
Expected<Digest> fingerprintSettings(const llvm::Module& module, const SymbolTable& symbols);

} // namespace cairn::fragments
