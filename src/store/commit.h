// Adds a batch to the store. Records are compressed first; the lock is held only to append them to
// a pack and to enter them in the index, which makes them visible together. Nothing is synced.
#pragma once

#include "store/batch.h"
#include "store/parts.h"

namespace cairn::store {

/// Damage means that the index must be rebuilt. Then the call may be repeated.
Error commitBatch(Parts& parts, const Batch& batch);

/// For each name, whether the index has it and its pack is long enough to hold it.
Expected<std::vector<bool>> holdsRecords(Parts& parts, ArrayRef<Name> names);

/// Takes a damaged record out of the index, unless its name has been given to a newer one.
Error forgetRecord(Parts& parts, const Name& name, const Location& location);

} // namespace cairn::store
