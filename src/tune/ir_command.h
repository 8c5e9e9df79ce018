// Turns a compile, by whichever compiler, into one that has clang 22 write unoptimized IR.
#pragma once

#include "job/command.h"

namespace cairn::tune {

/// `tools` is the folder of clang.
Expected<Command> irCommand(const Command& compile, const std::string& tools);

/// Whether it has a flag of GCC's that clang would ignore, or obey with another runtime library.
bool needsGcc(const Command& compile);

bool asksForO3(const Command& compile);

/// A flag for a sanitizer or for counters, if the command has one. The passes behind it would not
/// run.
std::optional<std::string> findInstrumentation(const Command& command);

} // namespace cairn::tune
