// The near end of the wire: a Host whose calls an agent carries out. A sandboxed program can take
// its agent over, so nothing that arrives is trusted.
#pragma once

#include "jit/agent_command.h"
#include "runtime/host.h"

namespace cairn::jit {

/// The agent has sent its greeting.
std::unique_ptr<runtime::Host> makeAgentHost(std::unique_ptr<AgentCommand> command,
                                             runtime::Host::Observer& observer);

} // namespace cairn::jit
