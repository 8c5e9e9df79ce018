// cairn-jit in the foreground: for --watch, for a program elsewhere, and where no process may stay
// behind.
#pragma once

#include "jit/session.h"

namespace cairn::jit {

/// Gives the status, as waitpid would, that this process is to end with.
Expected<int> supervise(const Invocation& invocation, const Settings& settings, Workspace& space,
                        Session& session);

} // namespace cairn::jit
