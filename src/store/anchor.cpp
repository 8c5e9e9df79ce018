#include "store/anchor.h"

namespace cairn {

bool Anchor::holds() const {
  const std::optional<FileStat> now = statPath(path);
  if (!now || !now->isRegular() || now->size != status.size)
    return false;
  // A new mode or another hard link is no change, and a device may get a new number at boot.
  if (now->identity.inode == status.identity.inode && now->modified == status.modified)
    return true;
  const auto file = content ? orNothing(openFile(path, O_RDONLY | O_NONBLOCK)) : std::nullopt;
  Hasher hasher = objectHasher();
  return file &&
         !llvm::errorToBool(
             readPieces(file->get(), [&](StringRef piece) { hasher.append(piece); })) &&
         hasher.finish() == content->digest;
}

} // namespace cairn
