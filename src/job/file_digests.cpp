#include "job/file_digests.h"

#include "support/serial.h"

namespace cairn {

Expected<FileDigest> FileDigests::of(const Twine& path) {
  const FileTime now = currentFileTime();
  // Opening, unlike `stat`, makes a network file system ask its server.
  CAIRN_ASSIGN(const Fd file, openFile(path, O_RDONLY | O_NONBLOCK));
  const auto status = statFd(file.get());
  const FileSystemKind system = fileSystemOf(file.get());
  if (!status || !status->isRegular() || system == FileSystemKind::Virtual)
    return makeError(path + " is not a regular file");

  const bool settled = status->isSettled(now);
  FileDigest digest{.status = *status, .trusted = settled && system == FileSystemKind::Local};
  const HintKey key{Hasher("file digest").add(status->raw()).finish()};
  if (const auto known = learnt_.find(key); known != learnt_.end()) {
    digest.content = known->second;
    return digest;
  }
  if (const auto hint = store_.hint(key)) {
    CAIRN_ASSIGN(digest.content, decode<ObjectId>(*hint));
    return digest;
  }

  Hasher hasher = objectHasher();
  CAIRN_TRY(readPieces(file.get(), [&](StringRef piece) { hasher.append(piece); }));
  if (statFd(file.get()) != status)
    return makeError(path + " changed while it was read");
  digest.content = {hasher.finish()};
  if (settled) {
    learnt_[key] = digest.content;
    pending_.hints.push_back({key, encode(digest.content)});
  }
  return digest;
}

} // namespace cairn
