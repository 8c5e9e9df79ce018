// An ELF object as columns, and back to the very same bytes.
//
// An object is full of offsets and indexes, and a small edit changes most of them. In columns each
// is coded against something that moves with it, so two versions of an object differ in few places,
// and like values lie together. Compressing the result is left to delta.h.
//
// The section table comes first (sections.h), then the symbols (symbols.h), then the other sections
// in the order of the file. Each has a codec by its role, or is kept as it is if that codec does
// not understand it. LLVM's ELF and DWARF readers are not used: a hit has time for one pass.
#pragma once

#include "support/error.h"

#include <string>
#include <vector>

namespace cairn::objcodec {

/// Larger objects are refused.
constexpr uint64_t maxElfSize = 1 << 26;

struct ElfColumns {
  std::string bytes;        ///< As columns.h has it.
  std::vector<size_t> ends; ///< Where each column ends.
};

/// Whether the bytes start as a relocatable ELF file does, of any class.
bool isElfObject(StringRef bytes);

/// Nothing unless it is a relocatable 64-bit little-endian ELF file, a .dwo file included, and
/// `joinColumns` has been seen to give it back.
std::optional<ElfColumns> splitIntoColumns(StringRef object);

/// Hands the object to `sink` in pieces, in little memory. False if the columns are malformed; then
/// the pieces so far must be thrown away. It is safe on any bytes.
Expected<bool> joinColumns(StringRef columns, function_ref<Error(StringRef)> sink);

} // namespace cairn::objcodec
