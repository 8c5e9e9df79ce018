// A few bytes that tell how much two texts have in common, and so which is the best base for a
// delta. It is a MinHash with one permutation: the hashes of all runs of 16 bytes are dealt into
// bins, and each bin keeps a byte of its least.
#pragma once

#include "support/error.h"

#include <array>

namespace cairn::objcodec {

struct Sketch {
  std::array<uint8_t, 56> bins{};

  static Sketch of(StringRef bytes);
  /// From 0 to 1: about the share of their distinct runs that both have.
  double likeness(const Sketch& other) const;
};

} // namespace cairn::objcodec
