// .debug_info and .debug_types, split by attribute (see abbreviations.h).
//
//   unit   = size header aliases die*   the first three are in DieOther
//   die    = alias | 255 code           in DieCodes, and then its attributes in their columns
//   string = 0                          the next new index
//          | 1 difference               another new one
//          | 1 + distance               one that has been used (see recency.h)
//   ref    = distance | 0 target        the target is in DieTargets
//   target = 2 * difference + isFar     in DIEs, from this one or else from the last far target
//
// Compilers number abbreviations by first use or by frequency, so one edit can change most codes.
// An alias is a byte chosen by the hash of the declaration, and so the same in most objects.
#pragma once

#include "objcodec/abbreviations.h"
#include "objcodec/sections.h"

namespace cairn::objcodec {

constexpr uint8_t noAlias = 255;
/// A target whose zigzag difference is below this does not count as far.
constexpr uint64_t nearTargets = 32;

/// False, with nothing written, if the section is not understood.
bool writeDies(const Section& section, const Abbreviations& abbreviations, Writers& columns);
bool readDies(Room room, const Abbreviations& abbreviations, Readers& columns);

} // namespace cairn::objcodec
