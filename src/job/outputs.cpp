// ext4 starts writing a file to disk when it is renamed over another or truncated to nothing,
// which costs more than the rest of a hit. Neither is done here.
#include "job/outputs.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdio>

#include <unistd.h>

namespace cairn {
namespace {

/// Writes a file's bytes to a descriptor.
using Contents = function_ref<Error(int fd)>;

mode_t permissionsOf(WriteMode mode) {
  return mode == WriteMode::ReplaceProgram || mode == WriteMode::ReplaceProgramUnlessEmpty
             ? programPermissions
             : dataPermissions;
}

/// The file that is there, if any.
Expected<std::optional<FileStat>> inspect(const std::string& path, WriteMode mode) {
  const auto status = mode == WriteMode::InPlace ? statPath(path) : statLink(path);
  if (status && (!status->isRegular() || ::access(path.c_str(), W_OK) != 0))
    return bypassError(BypassReason::SpecialOutput, path);
  return status;
}

Error finishWriting(Fd file, const std::string& path) {
  return ::close(file.release()) == 0 ? Error::success() : systemError("cannot write " + path);
}

Error replaceFile(const std::string& path, mode_t permissions, bool exists, Contents contents) {
  const std::string temporary = path.substr(0, path.rfind('/') + 1) + ".cairn-" +
                                llvm::utohexstr(currentFileTime()) + "-" +
                                std::to_string(::getpid());
  CAIRN_ASSIGN(Fd file, openFile(temporary, O_WRONLY | O_CREAT | O_EXCL, permissions));
  llvm::scope_exit discard([&] { ::unlink(temporary.c_str()); });
  CAIRN_TRY(contents(file.get()));
  CAIRN_TRY(finishWriting(std::move(file), path));
  if (exists)
    ::unlink(path.c_str());
  if (std::rename(temporary.c_str(), path.c_str()) != 0)
    return systemError("cannot write " + path);
  discard.release();
  return Error::success();
}

Error overwriteFile(const std::string& path, mode_t permissions, const std::optional<FileStat>& old,
                    Contents contents) {
  CAIRN_ASSIGN(Fd file, openFile(path, O_WRONLY | O_CREAT, permissions));
  CAIRN_TRY(contents(file.get()));
  if (old && ::ftruncate(file.get(), ::lseek(file.get(), 0, SEEK_CUR)) != 0)
    return systemError("cannot write " + path);
  if (old && permissions == programPermissions &&
      ::fchmod(file.get(), (old->mode | modeOfNewFile(0111)) & programPermissions) != 0)
    return systemError("cannot make " + path + " executable");
  return finishWriting(std::move(file), path);
}

Error writeOutputWith(const std::string& path, WriteMode mode, Contents contents) {
  if (mode == WriteMode::ReplaceMakingFolders)
    makeFoldersAbove(path);
  CAIRN_ASSIGN(const std::optional<FileStat> old, inspect(path, mode));
  const bool keepsEmpty =
      mode == WriteMode::ReplaceUnlessEmpty || mode == WriteMode::ReplaceProgramUnlessEmpty;
  if (mode == WriteMode::InPlace || (keepsEmpty && old && old->size == 0))
    return overwriteFile(path, permissionsOf(mode), old, contents);
  return replaceFile(path, permissionsOf(mode), old.has_value(), contents);
}

} // namespace

mode_t modeOfNewFile(mode_t permissions) {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return S_IFREG | (permissions & ~mask);
}

void makeFoldersAbove(StringRef path) {
  if (const StringRef folder = llvm::sys::path::parent_path(path); !folder.empty())
    std::ignore = llvm::sys::fs::create_directories(folder, true, llvm::sys::fs::all_all);
}

Error writeOutput(const std::string& path, WriteMode mode, StringRef bytes) {
  return writeOutputWith(path, mode, [&](int fd) { return writeAll(fd, bytes); });
}

Error checkOutputPath(const std::string& path) {
  return inspect(path, WriteMode::Replace).takeError();
}

Error writeOutputs(Store& store, ArrayRef<StoredOutput> outputs) {
  // The object comes first in the list and goes last: a build tool takes it as a sign of success.
  for (const StoredOutput& output : llvm::reverse(outputs))
    CAIRN_TRY(writeOutputWith(output.path, output.mode, [&](int fd) -> Error {
      CAIRN_ASSIGN(const bool found, store.stream(output.content, [&](StringRef piece) {
        return writeAll(fd, piece);
      }));
      return found ? Error::success() : makeError(toUrl(output.content) + " is not in the store");
    }));
  return Error::success();
}

void anchorOutput(Workspace& space, Anchor anchor) {
  if (const auto status = space.store.hasAnchor(anchor) ? std::nullopt : statPath(anchor.path)) {
    anchor.status = *status;
    space.pending.anchors.push_back(std::move(anchor));
  }
}

Error applyExecution(const Execution& execution) {
  if (execution.applied)
    return Error::success();
  for (const OutputFile& output : llvm::reverse(execution.outputs))
    CAIRN_TRY(writeOutput(output.path, output.mode, output.bytes));
  for (const std::string& path : execution.removed)
    if (::unlink(path.c_str()) != 0 && errno != ENOENT)
      return systemError("cannot remove " + path);
  return Error::success();
}

int printStreams(StringRef out, StringRef err, int exitCode) {
  printError(err);
  if (Error error = writeAll(STDOUT_FILENO, out)) {
    printMessage("stdout: " + llvm::toString(std::move(error)));
    return failureStatus;
  }
  return exitCode;
}

void printError(StringRef text) { llvm::consumeError(writeAll(STDERR_FILENO, text)); }

void printMessage(const Twine& message) { printError(("cairn: " + message + "\n").str()); }

} // namespace cairn
