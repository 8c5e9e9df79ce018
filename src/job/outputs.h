// Putting a job's files and messages where the plain compiler would.
#pragma once

#include "job/schema.h"

namespace cairn {

/// Fails with a bypassError if something is at `path` that only the compiler knows how to treat:
/// a device, a pipe, a symbolic link, or a file that cannot be written.
Error checkOutputPath(const std::string& path);

/// Writes a stored result's files. After a failure some may be partial, as after a compiler's.
Error writeOutputs(Store& store, const StoredResult& result);

/// Writes and removes the files of a compile that did not do so itself.
Error applyExecution(const Execution& execution);

/// Writes to stderr. Like a compiler, it goes on if that fails.
void printError(StringRef text);

} // namespace cairn
