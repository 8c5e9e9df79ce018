#include "objcodec/sketch.h"

#include "objcodec/columns.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::objcodec {

Sketch Sketch::of(StringRef bytes) {
  constexpr size_t runLength = 16;
  Sketch sketch;
  std::array<uint32_t, sizeof sketch.bins> least;
  least.fill(UINT32_MAX);
  for (size_t at = 0; at + runLength <= bytes.size(); ++at) {
    const uint64_t first = loadAt<uint64_t>(bytes.data() + at) * 0x9E3779B97F4A7C15;
    const uint64_t hash =
        (first ^ first >> 32 ^ loadAt<uint64_t>(bytes.data() + at + 8)) * 0xC2B2AE3D27D4EB4F;
    // The top byte picks the bin, and the next four compete in it.
    uint32_t& bin = least[(hash >> 56) * least.size() >> 8];
    if (const uint32_t rank = hash >> 24; rank < bin)
      bin = rank;
  }
  llvm::copy(least, sketch.bins.begin());
  return sketch;
}

double Sketch::likeness(const Sketch& other) const {
  const auto isShared = [](const auto& pair) { return std::get<0>(pair) == std::get<1>(pair); };
  return static_cast<double>(llvm::count_if(llvm::zip_equal(bins, other.bins), isShared)) /
         static_cast<double>(bins.size());
}

} // namespace cairn::objcodec
