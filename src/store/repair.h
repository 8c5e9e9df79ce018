// Makes a new index from the packs. Both ways keep only records whose references all lead
// somewhere, and both need the upkeep lock.
#pragma once

#include "store/parts.h"
#include "store/store.h"

namespace cairn::store {

/// Reads only the records' heads. It is also how a new store gets its index.
Error rebuildIndex(Parts& parts);

/// Reads everything, verifies objects against their ids, and rewrites the packs that hold damage.
Expected<CheckReport> checkRecords(Parts& parts);

} // namespace cairn::store
