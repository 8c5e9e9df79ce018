// The parts of one open store, for the operations that work on all of them.
#pragma once

#include "store/index.h"
#include "store/use_log.h"

namespace cairn::store {

struct Parts {
  Parts(Folder opened, uint64_t limit) : maxBytes(limit), folder(std::move(opened)) {}

  /// The size of all of cairn's files, given that of the packs.
  uint64_t totalBytes(uint64_t packBytes) const {
    return packBytes + fileSize(folder.index()) + fileSize(folder.newIndex()) + folder.sideBytes();
  }
  Expected<uint64_t> measure() const {
    CAIRN_ASSIGN(const uint64_t packBytes, packs.totalBytes());
    return totalBytes(packBytes);
  }
  /// Nobody commits without an index, and nobody can make one but the holder of the upkeep lock.
  Error dropIndex() const {
    CAIRN_ASSIGN(const Lock lock, folder.lockWriting());
    CAIRN_TRY(removeFile(folder.newIndex()));
    return removeFile(folder.index());
  }
  bool exceedsLimit(uint64_t bytes) const { return maxBytes != 0 && bytes > maxBytes; }

  const uint64_t maxBytes;
  const Folder folder;
  const Packs packs{folder, maxBytes};
  const UseLog uses{folder, maxBytes};
  Index index{folder.index()};
};

} // namespace cairn::store
