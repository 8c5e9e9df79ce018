// Writes a sorted table in one LMDB file, safely even if the file is damaged or a peer is stopped.
//
// LMDB's own locking is off. Its lock file limits the number of readers, goes stale, needs write
// access, confuses equal pids of different containers, and blocks for ever behind a stopped
// process. Instead writers exclude each other from outside, and readers need no lock at all.
#pragma once

#include "support/error.h"

#include <string>

namespace cairn::store {

struct Row {
  std::string key;
  std::string value;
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
