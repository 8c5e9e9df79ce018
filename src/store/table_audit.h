// Checks the structure of a table before LMDB writes to it.
//
// LMDB copies pages to the heap and moves their contents by the lengths found there. With a damaged
// page that would corrupt the process silently, where no fault guard can help.
//
// What an audit finds is Damage. There must be no writer meanwhile.
#pragma once

#include "support/error.h"

#include <string>

namespace cairn::store {

/// The free list, and the pages on the way to each key.
Error auditTablePaths(const std::string& path, std::vector<StringRef> keys);
/// Every page, and that each is either in use or free. It finds what a power cut leaves.
Error auditWholeTable(const std::string& path);

} // namespace cairn::store
