// Sections that are mostly numbers which an edit would shift. A writer that gives false has
// written nothing.
#pragma once

#include "objcodec/sections.h"

namespace cairn::objcodec {

/// Its members, as differences to the group's own number.
bool writeGroup(StringRef bytes, uint32_t number, Writers& columns);
bool readGroup(Room room, uint32_t number, Readers& columns);

/// .llvm_addrsig: symbol numbers, as differences.
void writeSymbolList(StringRef bytes, Writers& columns);
bool readSymbolList(Room room, Readers& columns);

/// Four-byte offsets into `strings`, as references.
bool writeStringOffsets(StringRef bytes, StringTable& strings, Writers& columns);
bool readStringOffsets(Room room, StringTable& strings, Readers& columns);

/// Without its trailing zeros.
void writeSparse(StringRef bytes, Writers& columns);
bool readSparse(Room room, Readers& columns);

/// .eh_frame, where each FDE's distance back to its CIE becomes the distance between that CIE and
/// the last FDE's.
void writeFrames(StringRef bytes, Writers& columns);
bool readFrames(Room room, Readers& columns);

} // namespace cairn::objcodec
