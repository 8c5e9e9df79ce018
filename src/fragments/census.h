// A note of what each definition was when a command last ran, to tell why a function had to be
// compiled again. No output depends on it.
#pragma once

#include "fragments/symbols.h"

namespace cairn::fragments {

std::string takeCensus(SymbolTable& symbols);

/// Of the first few.
std::vector<Recompiled> explainRecompiles(StringRef earlierCensus, ArrayRef<Symbol*> compiled);

} // namespace cairn::fragments
