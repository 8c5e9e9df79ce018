// Replaces the index and retires packs while other processes go on reading and committing.
// Eviction, checks and rebuilds all work this way, and differ only in what they keep.
//
//   1. Close the open pack, so that later commits can be told from earlier ones.
//   2. (The caller lists the records, marks those to keep, and picks the packs to retire.)
//   3. Copy the kept records out of those packs, and write a new index beside the old one.
//   4. Under the writing lock, add the later commits and all that they refer to, and rename.
//   5. Delete the retired packs.
//
// Until the rename the old index and all its packs are whole, and afterwards the new ones are, so a
// kill at any point only leaves files that the next collection removes.
#pragma once

#include "store/catalog.h"
#include "store/parts.h"

#include <set>

namespace cairn::store {

/// The upkeep lock must be held for as long as this lives.
class Renewal {
public:
  static Expected<Renewal> begin(Parts& parts);

  /// The packs that existed at the beginning. Only these may be retired.
  const PackSizes& closedPacks() const { return closed_; }

  /// Hints that are older than `oldestHint`, or cannot be read, are dropped.
  Error finish(Catalog& catalog, std::set<PackId> retired, FileTime oldestHint);

private:
  Renewal(Parts& parts, PackSizes closed) : parts_(parts), closed_(std::move(closed)) {}

  Error copyKeptRecords(Catalog& catalog, const std::set<PackId>& retired);
  Error writeIndex(Catalog& catalog, FileTime oldestHint);
  Expected<std::vector<Row>> laterCommits(Catalog& catalog, std::set<PackId>& retired);
  Error switchIndex(Catalog& catalog, std::set<PackId>& retired);
  Error recount();

  Parts& parts_;
  PackSizes closed_;
  std::set<PackId> copies_; ///< The packs that step 3 made.
};

} // namespace cairn::store
