// The background server. It spares each miss clang's start-up, and owns the checkpoints.
//
// It has one thread and never opens the store, so it can fork. It only routes: a runner talks to
// its client directly. It ends when told to, when idle for an hour, when the store's folder is
// removed, or when the compiler is upgraded.
#pragma once

#include "job/execution.h"

namespace cairn {

void serve(Fd listener, const std::string& storeFolder, ArrayRef<ProgramFile> compiler);

} // namespace cairn
