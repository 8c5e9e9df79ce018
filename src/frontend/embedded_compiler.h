// clang 22 as a library: the real driver, then the compiler proper with its inputs recorded and
// its outputs captured. It touches none of the user's files.
#pragma once

#include "frontend/host.h"

namespace cairn {

/// Does the start-up work that all compiles share. Fails if the loaded clang is not the version
/// that cairn was built against, whose private state checkpoints rely on.
Error prepareEmbeddedCompiler();

[[noreturn]] void compile(const CompileRequest& request, CompileHost& host);
[[noreturn]] void replay(const ReplayRequest& request, CompileHost& host);

} // namespace cairn
