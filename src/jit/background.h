// cairn-jit behind a launcher that becomes the program. See protocol.h.
#pragma once

#include "jit/session.h"

namespace cairn::jit {

/// Returns once the program and all its forks have ended.
Error serveInBackground(const Invocation& invocation, const Settings& settings, Workspace& space,
                        Session& session);

} // namespace cairn::jit
