// A compiler's programs and libraries are hundreds of megabytes, and in a new store each of the
// first parallel jobs would hash them all. Instead each hashes the files that no other has claimed,
// and then waits for the rest.
#pragma once

#include "store/store.h"

namespace cairn {

/// Afterwards FileDigests knows those of the files that are large, unless something went wrong.
void hashLargeFiles(Store& store, const std::string& storeFolder, ArrayRef<std::string> paths);

} // namespace cairn
