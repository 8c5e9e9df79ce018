// cairn's own command line: parses it, and runs the subcommand.
#pragma once

#include "support/error.h"

namespace cairn {

/// Whether the launcher's first argument is meant for cairn itself, and names no compiler.
bool isSubcommand(StringRef word);

/// Gives the exit status: 0, 1 for a failure, or 2 for a wrong command line.
int runSubcommand(int argc, char** argv);

} // namespace cairn
