// A sorted table in one LMDB file, made safe to use when the file is damaged or a peer is stopped.
//
// LMDB's own locking is off. Its lock file limits the number of readers, goes stale, needs write
// access, confuses equal pids of different containers, and blocks for ever behind a stopped
// process. Instead writers exclude each other from outside, and readers take no lock at all: LMDB
// reuses no page of snapshot T before transaction T+2 has been committed, so a reader copies what
// it wants, and starts again if it then finds the file that far ahead.
#pragma once

#include "support/file.h"

#include <mutex>
#include <vector>

struct MDB_env;
struct MDB_txn;

namespace cairn::store {

constexpr size_t maxValueSize = 8 << 20;

struct Row {
  std::string key;
  std::string value;
};

/// Follows the file at its path, even when that is replaced. A missing file is Damage. Thread-safe.
class TableReader {
public:
  explicit TableReader(std::string path) : path_(std::move(path)) {}
  ~TableReader();

  const std::string& path() const { return path_; }
  Expected<std::optional<std::string>> get(StringRef key);
  /// The next few rows with keys above `key`; none at the end of the table.
  Expected<std::vector<Row>> rowsAfter(StringRef key);

private:
  Error read(function_ref<int(MDB_txn*)> body);
  int attempt(const FileStat& file, function_ref<int(MDB_txn*)> body);
  void close();

  std::string path_;
  std::mutex mutex_;
  MDB_env* env_ = nullptr;
  FileIdentity identity_;
};

enum class RowOrder : uint8_t {
  Any,
  Appended, ///< Ascending, and above every key in the table. It packs the pages tightly.
};

/// Replaces any file at `path` with an empty table.
Error createTable(const std::string& path);
/// Sets all of the rows or none. There must be no other writer.
Error putRows(const std::string& path, ArrayRef<Row> rows, RowOrder order = RowOrder::Any);

} // namespace cairn::store
