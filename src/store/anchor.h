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
  /// If given, the file also counts as unchanged when it has been written again with these bytes.
  std::optional<ObjectId> content;

  ActionKey key() const { return {Hasher("anchor").add(path).finish()}; }
  /// Whether the file is unchanged.
  bool holds() const;
  static auto fields(auto& self) {
    return std::tie(self.path, self.status, self.entries, self.content);
  }
};

} // namespace cairn
