// Content ids of files, remembered by their `stat` data so that each version is hashed once.
#pragma once

#include "store/store.h"
#include "support/file.h"

#include <map>

namespace cairn {

struct FileDigest {
  FileStat status; ///< From before the bytes were read; it was the same afterwards.
  ObjectId content;
  /// Whether an equal `stat` of the path, at any later time, proves the same contents.
  bool trusted = false;
};

class FileDigests {
public:
  /// What is learnt goes into `pending` as hints.
  FileDigests(Store& store, Batch& pending) : store_(store), pending_(pending) {}

  /// Fails unless `path` is a readable regular file that holds still while it is read.
  Expected<FileDigest> of(const Twine& path);

private:
  Store& store_;
  Batch& pending_;
  std::map<HintKey, ObjectId> learnt_;
};

} // namespace cairn
