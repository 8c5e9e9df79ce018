// Content ids of files, remembered by their `stat` data so that each version is hashed once.
#pragma once

#include "job/execution.h"
#include "store/store.h"

#include <llvm/ADT/StringMap.h>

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
  /// The same, for a caller that has just seen `status` there. It rarely needs to open the file,
  /// and never opens a pipe.
  Expected<FileDigest> of(const Twine& path, const FileStat& status);
  /// Whether a file with this `stat` has been hashed.
  bool knows(const FileStat& status) { return recall(status).has_value(); }

private:
  struct Known {
    ObjectId content;
    bool trusted = false;

    static auto fields(auto& self) { return std::tie(self.content, self.trusted); }
  };

  std::optional<Known> recall(const FileStat& status);

  Store& store_;
  Batch& pending_;
  llvm::StringMap<std::optional<Known>> known_; ///< By the bytes of a settled FileStat.
};

/// Nothing unless each of the files still is as it was loaded.
std::optional<std::vector<ObjectId>> contentsOf(ArrayRef<ProgramFile> files, FileDigests& digests);

} // namespace cairn
