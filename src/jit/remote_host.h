// Runs programs at the other end of a command, in an agent that speaks over its stdin and stdout.
//
// Such a program is outside this process's group, so even the terminal's signals reach it only
// through Host::signal. The end of the host kills every process on a board.
#pragma once

#include "recipe/compiles.h"
#include "runtime/host.h"

namespace cairn::jit {

/// What it takes to build the agent for the program's architecture.
struct AgentSource {
  std::string privateFolder; ///< lib/cairn.
  std::string scratchFolder;
  Command driver; ///< clang, with the user's flags that choose a target. None for this machine.
  Workspace& space;
  Compiles& compiles;
};

/// `command` is a line for the shell, such as "ssh HOST".
Expected<std::unique_ptr<runtime::Host>> connectHost(StringRef command, const AgentSource& agent,
                                                     runtime::Host::Observer& observer);

/// Under bubblewrap, with only the system's libraries and `project` in sight. Programs start in
/// `directory` if that is inside the project. `hidden` folders stay out of sight even there.
Expected<std::unique_ptr<runtime::Host>>
makeSandbox(const std::string& project, const std::string& directory, ArrayRef<std::string> hidden,
            const AgentSource& agent, runtime::Host::Observer& observer);

} // namespace cairn::jit
