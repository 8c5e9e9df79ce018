// The process that does one compile, and the checkpoints that it leaves behind.
#pragma once

#include "server/protocol.h"
#include "support/channel.h"

namespace cairn {

/// Answers `client`, and ends the process. Without a `server` it leaves no checkpoint.
[[noreturn]] void runAssignment(Assignment assignment, Channel client, Channel server,
                                ArrayRef<ProgramFile> compiler);

/// Takes one job or replay from `client`.
[[noreturn]] void runAlone(Channel client, ArrayRef<ProgramFile> compiler);

} // namespace cairn
