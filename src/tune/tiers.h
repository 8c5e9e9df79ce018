// Sorts a function's blocks into tiers by how often they run. Each tier becomes a piece that the
// linker can place by itself.
//
// Two tiers, hot and cold, leave the hot pages full of code that ran a few times. But each cut
// between neighbours costs a jump, and a threshold alone would cut through loops. So the tiers are
// the cheapest path through the blocks in their present order, which weighs the two.
#pragma once

#include "support/error.h"
#include "tune/findings.h"

namespace cairn::tune {

/// The least count of each tier, falling. One more tier takes the rest.
using Thresholds = std::vector<uint64_t>;

/// The last one is 1, so the rest is the code that never ran.
Thresholds chooseThresholds(std::vector<Stretch> program);

struct PlacedBlock {
  Stretch stretch;
  /// How often control falls into it from the block before.
  uint64_t fallsIn = 0;
};

/// The tier of each block. 0 is the hottest.
std::vector<unsigned> assignTiers(ArrayRef<PlacedBlock> blocks, const Thresholds& thresholds);

/// The symbols, those with the most executed instructions for their size first.
std::vector<std::string> orderByDensity(ArrayRef<Piece> pieces);

} // namespace cairn::tune
