// An anchor ties things in the store to a file outside it. While the file is there and unchanged,
// they are the last to be evicted.
//
// It is stored as an entry whose key follows from the path, whose references are the objects, and
// whose bytes are the other fields (see support/serial.h).
#pragma once

#include "store/object.h"
#include "support/file.h"

namespace cairn {

struct Anchor {
  std::string path;               ///< Absolute. A path has one anchor, the last committed.
  FileStat status;                ///< Of the finished file.
  std::vector<ActionKey> entries; ///< Whichever of them exist when the collector runs.
  std::vector<ObjectId> objects;  ///< They must be in the batch or in the store.

  ActionKey key() const { return {Hasher("anchor").add(path).finish()}; }
  /// A new mode or another hard link is no change, and a device may get a new number at boot.
  bool holds() const {
    const std::optional<FileStat> now = statPath(path);
    return now && now->identity.inode == status.identity.inode && now->size == status.size &&
           now->modified == status.modified;
  }
  static auto fields(auto& self) { return std::tie(self.path, self.status, self.entries); }
};

} // namespace cairn
