// Location lists and range lists. Their addresses count from the start of a function or of all the
// code, so an edit moves every later one; as differences they stay.
//
// GCC puts view numbers between the lists, and only the DIEs say where. So this is no parser: it
// takes whatever looks like an entry for one, and any other byte as it is.
//
//   ListKinds   = [count] kind*    count is that of the offsets in a DWARF 5 header
//   ListRanges  = (start length)*  start is the difference to the last one
//   Expressions = the header, and each entry's expression
#pragma once

#include "objcodec/sections.h"

namespace cairn::objcodec {

void writeLists(const Section& section, Writers& columns);
bool readLists(Room room, Role role, Readers& columns);

} // namespace cairn::objcodec
