// Takes a command that both compiles and links apart, into the compiles and the link that its
// driver would run.
#pragma once

#include "job/command.h"

namespace cairn {

struct SplitCommand {
  std::vector<Command> compiles;
  Command link; ///< It names the objects in the places of the sources.
};

/// The objects get names in `folder`. Fails with a bypassError if the parts might not do what the
/// whole does.
Expected<SplitCommand> splitCommand(const Command& command, StringRef folder);

} // namespace cairn
