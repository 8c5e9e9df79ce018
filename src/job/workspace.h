#pragma once

#include "job/fact_checker.h"

namespace cairn {

/// What the steps of one job share: the store, and the writes that wait for the job's end.
struct Workspace {
  Store& store;
  Batch pending;
  FileDigests digests{store, pending};
  FactChecker checker{store, digests, pending};

  explicit Workspace(Store& store) : store(store) {}
};

} // namespace cairn
