// Checks the structure of an LMDB file before LMDB writes to it.
//
// Reading a damaged file can only fault, and a guard catches that. Writing copies pages to the heap
// and moves their contents by the lengths found there, which would corrupt the process silently.
// So the pages that a write will touch are checked first. This is the only place that knows LMDB's
// layout (data version 1, 64 bits, the machine's byte order; see MDB_page and MDB_node in mdb.c).
//
//   page   = number:8 pad:2 flags:2 lower:2 upper:2 nodeOffset:2* gap node*
//   node   = childPage:6 keySize:2 key                              in a branch page
//          | valueSize:4 flags:2 keySize:2 key (value | page:8)     in a leaf page
//   header = two pages, each with the roots of the free list and of the table
#pragma once

#include "support/error.h"

#include <string>

namespace cairn::store {

/// Each of these reports what it finds as Damage. Only this one may run beside a writer.
Error auditTableHeader(const std::string& path);
/// The header, the free list, and the pages on the way to each key.
Error auditTablePaths(const std::string& path, std::vector<StringRef> keys);
/// Every page, and that each is either in use or free. It finds what a power cut leaves.
Error auditWholeTable(const std::string& path);

} // namespace cairn::store
