// Eviction. Entries are kept from the most recently used down, each with all that it leads to,
// until 85% of the limit is spoken for. Then the packs with the largest share of dead records are
// compacted until the files take 90%. The gap between the two spares the packs that are nearly all
// alive, and bounds the copying at about six bytes for each byte freed.
//
// Anchored entries come before all others, but they too must fit.
//
// Copies exist beside their originals for a while, so one round copies at most an eighth of the
// store, and a collection takes as many rounds as it needs.
#pragma once

#include "store/parts.h"
#include "store/store.h"

namespace cairn::store {

enum class Compaction : uint8_t {
  AsNeeded, ///< Only to get below the limit.
  Thorough, ///< Every pack that has a noticeable share of dead records.
};

/// It needs the upkeep lock. Damage means that the index must be rebuilt first.
Expected<CollectReport> collectGarbage(Parts& parts, Compaction compaction);

} // namespace cairn::store
