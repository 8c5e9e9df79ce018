#include "job/file_digests.h"

#include "support/serial.h"

#include <unistd.h>

namespace cairn {
namespace {

HintKey keyOf(const FileStat& status) { return {Hasher("file digest").add(status.raw()).finish()}; }

/// BLAKE3 takes half as long again on pieces that straddle its tree's boundaries, so the first is
/// short by what `objectHasher` has put before it.
Expected<ObjectId> hashFile(int fd, const Twine& path) {
  constexpr size_t headerSize = sizeof(uint64_t) + StringRef("object").size() + sizeof(uint64_t);
  Hasher hasher = objectHasher();
  std::array<char, 65536> buffer;
  for (off_t offset = 0;;) {
    const auto piece = llvm::MutableArrayRef<char>(buffer).drop_front(offset == 0 ? headerSize : 0);
    const ssize_t count = ::pread(fd, piece.data(), piece.size(), offset);
    if (count == 0)
      return ObjectId{hasher.finish()};
    if (count < 0 && errno != EINTR)
      return systemError("cannot read " + path);
    if (count > 0) {
      hasher.append({piece.data(), static_cast<size_t>(count)});
      offset += count;
    }
  }
}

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

  CAIRN_ASSIGN(const ObjectId content, hashFile(file.get(), path));
  if (statFd(file.get()) != status)
    return makeError(path + " changed while it was read");
  const Known known{content, isTrustworthy(*status, now, system)};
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
