// LMDB trusts its mapped file, so one that is cut short or damaged during a write makes it fault.
// The guard turns such a fault into a return value. Entering it makes no system call: the handlers
// are installed once, and leave the signal mask alone so that it need not be saved.
#pragma once

#include "support/error.h"

namespace cairn::store {

/// Runs `body`, and returns false if it raised SIGSEGV, SIGBUS or SIGFPE. A fault skips
/// destructors, so `body` must own nothing. Faults elsewhere are handled as they were before.
[[nodiscard]] bool runGuarded(function_ref<void()> body);

/// Ends this thread's guarded body as a fault would. Returns if there is none.
void abandonGuardedBody();

} // namespace cairn::store
