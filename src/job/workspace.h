// What the steps of one job share: the store, and the writes that wait for the job's end.
#pragma once

#include "job/fact_checker.h"

#include <llvm/ADT/StringMap.h>

#include <set>

namespace cairn {

struct Workspace {
  Store& store;
  Batch pending;
  FileDigests digests{store, pending};
  FactChecker checker{store, digests, pending};

  std::set<ObjectId> storedSources;         ///< Some that the store or `pending` is known to hold.
  llvm::StringMap<ObjectId> earlierSources; ///< By path: what the command read last time.

  explicit Workspace(Store& store) : store(store) {}
};

} // namespace cairn
