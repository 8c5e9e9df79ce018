// Looks rows up in a table while others write to it, with no lock and no mapping.
//
// Mapping the file would make a short-lived process pay for the table's size: each page that it
// touches costs a fault that maps sixteen, and their unmapping. A pread for each level of the tree
// costs the same in any table, needs no address space, and cannot raise SIGBUS.
//
// LMDB reuses no page of snapshot T until transaction T+2 has overwritten T's header (see
// mdb_find_oldest in mdb.c). So a reader copies what it wants, and starts again if the header is
// gone.
#pragma once

#include "store/table.h"
#include "store/table_pages.h"

#include <llvm/Support/Allocator.h>

#include <mutex>

namespace cairn::store {

/// Copies of consecutive rows, which take no allocation each.
struct RowRun {
  std::vector<std::pair<StringRef, StringRef>> rows; ///< Keys and values.
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 64 << 10> bytes;
};

/// Follows the file at its path, even when that is replaced. A missing file is Damage. Thread-safe.
class TableReader {
public:
  explicit TableReader(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  Expected<std::optional<std::string>> get(StringRef key);
  /// Faster than one by one, and most so for sorted keys. Busy writers can starve a long list.
  Expected<std::vector<std::optional<std::string>>> getAll(ArrayRef<StringRef> keys);
  /// Replaces `run` with the next few rows with keys above `key`; none at the end of the table.
  Error readRowsAfter(const std::string& key, RowRun& run);

private:
  /// Repeats `body` until it has run on a snapshot that was the newest at some time in this call.
  Error read(function_ref<Error()> body);
  Error followPath();
  Expected<Snapshots> readSnapshots() const;
  void adopt(const Snapshot& snapshot);
  /// Gives the leaf where `key` belongs, and sets `next` to the next leaf's first key or to "".
  Expected<ArrayRef<Node>> descendTo(StringRef key, StringRef& next);
  Expected<std::optional<std::string>> find(StringRef key);

  std::string path_;
  std::mutex mutex_;
  std::optional<PageFile> file_;
  FileIdentity identity_;
  std::optional<Snapshot> snapshot_;
  std::vector<Page> route_; ///< The last descent in `snapshot_`, leaf first.
};

} // namespace cairn::store
