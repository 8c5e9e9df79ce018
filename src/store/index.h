// The index says where each record lies, and holds the hints. All but the hints can be rebuilt from
// the packs. Every row carries a checksum of its key and value, since LMDB has none.
//
//   key   = space:1 digest:20
//   value = sum:8 (Location | time:8 hint | nothing)
//
// A Location is encoded as in support/serial.h. A row with nothing in it stands for a record that
// was found damaged, or a hint that was too large. Rows are never deleted: the collector writes a
// new file without them.
#pragma once

#include "store/loader.h"
#include "store/table_reader.h"

namespace cairn::store {

/// Larger hints are not kept.
constexpr size_t maxHintSize = maxValueSize / 2;
/// What a row adds to an index whose pages are full, apart from a hint's bytes.
constexpr uint64_t rowOverhead = 66;

struct Hint {
  FileTime time = 0; ///< Of its commit.
  StringRef bytes;
};

Row recordRow(const Name& name, const Location& location);
Row forgottenRow(const Name& name);
Row hintRow(const Name& name, const Hint& hint);

/// A row that does not check out, and a missing file, are Damage. Thread-safe.
class Index {
public:
  explicit Index(std::string path) : table_(std::move(path)) {}

  Expected<std::optional<Location>> locate(const Name& name);
  /// Far faster than one by one.
  Expected<std::vector<std::optional<Location>>> locateAll(ArrayRef<Name> names);
  Expected<std::optional<std::string>> hint(const HintKey& key);

  /// These go in the order of the names. They see every row that was there from start to end.
  Error forEachRecord(function_ref<void(const Name&, const Location&)> visit);
  Error forEachHint(function_ref<Error(const Name&, const Hint&)> visit);

private:
  Expected<StringRef> unseal(StringRef key, StringRef value) const;
  Expected<std::optional<Location>> toLocation(const Name& name,
                                               const std::optional<std::string>& value) const;
  Expected<Location> toLocation(StringRef contents) const;
  Expected<Hint> toHint(StringRef contents) const;
  Error forEachRow(Space first, Space last, function_ref<Error(const Name&, StringRef)> visit);

  TableReader table_;
};

class IndexFinder : public Finder {
public:
  explicit IndexFinder(Index& index) : index_(index) {}

  Expected<std::optional<Location>> locate(const Name& name) const override {
    return index_.locate(name);
  }

private:
  Index& index_;
};

} // namespace cairn::store
