// Putting a job's files and messages where the plain compiler would.
#pragma once

#include "job/schema.h"
#include "job/workspace.h"

namespace cairn {

constexpr int failureStatus = 1;

constexpr mode_t dataPermissions = 0666;
constexpr mode_t programPermissions = 0777;

/// What `stat` says of a regular file that is created now with these permissions.
mode_t modeOfNewFile(mode_t permissions);

/// Fails with a bypassError if something is at `path` that only the compiler knows how to treat:
/// a device, a pipe, a symbolic link, or a file that cannot be written.
Error checkOutputPath(const std::string& path);

/// A failure shows when the file is written.
void makeFoldersAbove(StringRef path);

/// Writes a stored result's files. After a failure some may be partial, as after a compiler's.
Error writeOutputs(Store& store, ArrayRef<StoredOutput> outputs);
Error writeOutput(const std::string& path, WriteMode mode, StringRef bytes);

/// Adds the anchor of a file that has just been written with `anchor.content`. After a rebuild the
/// store has it already, and the hit needs no commit.
void anchorOutput(Workspace& space, Anchor anchor);

/// Writes and removes the files of a compile that did not do so itself.
Error applyExecution(const Execution& execution);

/// Prints a job's messages, and gives its exit status: a failure if what it prints is lost.
int printStreams(StringRef out, StringRef err, int exitCode);

/// Writes to stderr. Like a compiler, it goes on if that fails.
void printError(StringRef text);
/// The same for a line of cairn's own, which begins with its name.
void printMessage(const Twine& message);

} // namespace cairn
