// ext4 starts writing a file to disk when it is renamed over another or truncated to nothing,
// which costs more than the rest of a hit. Neither is done here.
#include "job/outputs.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

#include <cstdio>

#include <unistd.h>

namespace cairn {
namespace {

constexpr mode_t outputMode = 0666;

/// Writes a file's bytes to a descriptor.
using Contents = function_ref<Error(int fd)>;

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

Error replaceFile(const std::string& path, bool exists, Contents contents) {
  const std::string temporary = path.substr(0, path.rfind('/') + 1) + ".cairn-" +
                                llvm::utohexstr(currentFileTime()) + "-" +
                                std::to_string(::getpid());
  CAIRN_ASSIGN(Fd file, openFile(temporary, O_WRONLY | O_CREAT | O_EXCL, outputMode));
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

Error overwriteFile(const std::string& path, bool exists, Contents contents) {
  CAIRN_ASSIGN(Fd file, openFile(path, O_WRONLY | O_CREAT, outputMode));
  CAIRN_TRY(contents(file.get()));
  if (exists && ::ftruncate(file.get(), ::lseek(file.get(), 0, SEEK_CUR)) != 0)
    return systemError("cannot write " + path);
  return finishWriting(std::move(file), path);
}

Error writeOutput(const std::string& path, WriteMode mode, Contents contents) {
  CAIRN_ASSIGN(const std::optional<FileStat> old, inspect(path, mode));
  const bool keepsFile = mode == WriteMode::InPlace ||
                         (mode == WriteMode::ReplaceUnlessEmpty && old && old->size == 0);
  return (keepsFile ? overwriteFile : replaceFile)(path, old.has_value(), contents);
}

} // namespace

Error checkOutputPath(const std::string& path) {
  return inspect(path, WriteMode::Replace).takeError();
}

Error writeOutputs(Store& store, const StoredResult& result) {
  // The object comes first in the list and goes last: a build tool takes it as a sign of success.
  for (const StoredOutput& output : llvm::reverse(result.outputs))
    CAIRN_TRY(writeOutput(output.path, output.mode, [&](int fd) -> Error {
      CAIRN_ASSIGN(const bool found, store.stream(output.content, [&](StringRef piece) {
        return writeAll(fd, piece);
      }));
      return found ? Error::success() : makeError(toUrl(output.content) + " is not in the store");
    }));
  return Error::success();
}

Error applyExecution(const Execution& execution) {
  if (execution.applied)
    return Error::success();
  for (const OutputFile& output : llvm::reverse(execution.outputs))
    CAIRN_TRY(
        writeOutput(output.path, output.mode, [&](int fd) { return writeAll(fd, output.bytes); }));
  for (const std::string& path : execution.removed)
    if (::unlink(path.c_str()) != 0 && errno != ENOENT)
      return systemError("cannot remove " + path);
  return Error::success();
}

void printError(StringRef text) { llvm::consumeError(writeAll(STDERR_FILENO, text)); }

} // namespace cairn
