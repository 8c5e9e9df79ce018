// Takes a command apart, into the compiles and any link that its driver would run. It fails with a
// bypassError if the parts might not do what the whole does.
#pragma once

#include "job/command.h"

namespace cairn {

struct SplitCommand {
  std::vector<Command> compiles;
  Command link; ///< It names the objects in the places of the sources.
};

/// For a command that compiles and links. The objects get names in `folder`.
Expected<SplitCommand> splitCommand(const Command& command, StringRef folder);

/// For `-c` or `-S` with several sources.
Expected<std::vector<Command>> splitSources(const Command& command);

} // namespace cairn
