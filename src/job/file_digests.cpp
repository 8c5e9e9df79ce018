#include "job/file_digests.h"

#include "support/serial.h"

namespace cairn {
namespace {

HintKey keyOf(const FileStat& status) { return {Hasher("file digest").add(status.raw()).finish()}; }

} // namespace

std::optional<FileDigests::Known> FileDigests::recall(const FileStat& status) {
  const auto [place, isNew] = known_.try_emplace(status.raw());
  if (const auto hint = isNew ? store_.hint(keyOf(status)) : std::nullopt)
    place->second = orNothing(decode<Known>(*hint));
  return place->second;
}

Expected<FileDigest> FileDigests::of(const Twine& path, const FileStat& status) {
  if (const auto known = recall(status); known && known->trusted)
    return FileDigest{status, known->content, true};
  return status.isRegular() ? of(path) : makeError(path + " is not a regular file");
}

Expected<FileDigest> FileDigests::of(const Twine& path) {
  const FileTime now = currentFileTime();
  // Opening, unlike `stat`, makes a network file system ask its server.
  CAIRN_ASSIGN(const Fd file, openFile(path, O_RDONLY | O_NONBLOCK));
  const auto status = statFd(file.get());
  if (const auto known = status ? recall(*status) : std::nullopt)
    return FileDigest{*status, known->content, known->trusted};
  const FileSystemKind system = fileSystemOf(file.get());
  if (!status || !status->isRegular() || system == FileSystemKind::Virtual)
    return makeError(path + " is not a regular file");

  Hasher hasher = objectHasher();
  CAIRN_TRY(readPieces(file.get(), [&](StringRef piece) { hasher.append(piece); }));
  if (statFd(file.get()) != status)
    return makeError(path + " changed while it was read");
  const Known known{{hasher.finish()}, isTrustworthy(*status, now, system)};
  if (status->isSettled(now)) {
    known_[status->raw()] = known;
    pending_.hints.push_back({keyOf(*status), encode(known)});
  }
  return FileDigest{*status, known.content, known.trusted};
}

std::optional<std::vector<ObjectId>> contentsOf(ArrayRef<ProgramFile> files, FileDigests& digests) {
  std::vector<ObjectId> contents;
  for (const ProgramFile& file : files) {
    const auto digest = orNothing(digests.of(file.path, file.status));
    if (!digest || digest->status != file.status)
      return std::nullopt;
    contents.push_back(digest->content);
  }
  return contents;
}

} // namespace cairn
