#pragma once

#include "jit/remote_host.h"

namespace cairn::jit {

/// The agent's executable for the program's architecture. Another than this machine's is built once
/// and kept in the store.
Expected<std::string> agentProgram(const AgentSource& source);

} // namespace cairn::jit
