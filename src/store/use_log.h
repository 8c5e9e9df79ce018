// When each entry was last used. A hit must not wait for a lock, so it only appends to a log. When
// the log is long it is folded into a table that has one line an entry. Both lie outside the index,
// so the order of eviction survives a rebuild.
//
//   uses    = use*
//   recency = use*              sorted by tag
//   use     = tag:8 time:8      the tag is the XXH3 of the entry's name; the machine's byte order
//
// There is no checksum: damage can only change which entry goes first.
#pragma once

#include "store/folder.h"
#include "store/name.h"

namespace cairn::store {

class Recency {
public:
  struct Use {
    uint64_t tag;
    FileTime time;
  };

  static uint64_t tagOf(const Name& entry) { return checksum(bytesOf(entry)); }
  /// 0 if the entry was never used.
  FileTime lastUse(const Name& entry) const;
  /// Forgets the uses of all other entries.
  void retain(std::vector<uint64_t> tags);

private:
  friend class UseLog;
  std::vector<Use> uses_;
};

class UseLog {
public:
  UseLog(const Folder& folder, uint64_t maxBytes);

  /// Now and then it also folds, if nobody holds the upkeep lock.
  Error add(ArrayRef<ActionKey> keys) const;

  /// These need the upkeep lock. `fold` empties the log into the table, and gives the table.
  Expected<Recency> fold() const;
  Error save(const Recency& recency) const;
  Error clear() const;

private:
  const Folder& folder_;
  uint64_t logLimit_;
  uint64_t tableLimit_;
};

} // namespace cairn::store
