#include "tune/tiers.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::tune {
namespace {

/// The shares of all executed instructions that the tiers reach.
constexpr std::array coverages{0.9, 0.99, 0.999};

/// Moving out this many instructions is worth one jump as frequent as the threshold.
constexpr double jumpPrice = 12;
/// The longer branches at a cut take the room of this many instructions.
constexpr double cutPrice = 1;

double weightOf(const Stretch& stretch) {
  return static_cast<double>(stretch.count) * stretch.instructions;
}

/// Each threshold asks a price for room above it, and for each instruction that runs below it.
double priceOfPlace(const Stretch& stretch, unsigned tier, const Thresholds& thresholds) {
  double price = 0;
  for (const auto [boundary, threshold] : llvm::enumerate(thresholds))
    price += tier <= boundary ? stretch.instructions
                              : weightOf(stretch) / (static_cast<double>(threshold) - 0.75);
  return price;
}

double priceOfCut(const PlacedBlock& block, unsigned from, unsigned to,
                  const Thresholds& thresholds) {
  if (from == to || block.fallsIn == 0)
    return from == to ? 0 : cutPrice;
  return cutPrice + jumpPrice * static_cast<double>(block.fallsIn) /
                        static_cast<double>(thresholds[std::min(from, to)]);
}

} // namespace

Thresholds chooseThresholds(std::vector<Stretch> program) {
  std::ranges::sort(program, std::greater(), &Stretch::count);
  double total = 0;
  for (const Stretch& stretch : program)
    total += weightOf(stretch);
  Thresholds thresholds;
  double covered = 0;
  auto next = program.begin();
  for (const double coverage : coverages) {
    for (; next != program.end() && covered + weightOf(*next) < coverage * total; ++next)
      covered += weightOf(*next);
    if (next != program.end() && next->count > 1 && !llvm::is_contained(thresholds, next->count))
      thresholds.push_back(next->count);
  }
  thresholds.push_back(1);
  return thresholds;
}

std::vector<unsigned> assignTiers(ArrayRef<PlacedBlock> blocks, const Thresholds& thresholds) {
  struct Step {
    double price = 0;
    unsigned from = 0;
  };
  const unsigned tiers = thresholds.size() + 1;
  std::vector steps(blocks.size(), std::vector<Step>(tiers));
  for (const auto [index, block] : llvm::enumerate(blocks)) {
    for (unsigned tier = 0; tier < tiers; ++tier) {
      Step& step = steps[index][tier];
      for (unsigned from = 0; index != 0 && from < tiers; ++from) {
        const double price =
            steps[index - 1][from].price + priceOfCut(block, from, tier, thresholds);
        if (from == 0 || price < step.price)
          step = {price, from};
      }
      step.price += priceOfPlace(block.stretch, tier, thresholds);
    }
  }
  std::vector<unsigned> chosen(blocks.size());
  if (blocks.empty())
    return chosen;
  chosen.back() = std::ranges::min_element(steps.back(), {}, &Step::price) - steps.back().begin();
  for (size_t index = blocks.size() - 1; index != 0; --index)
    chosen[index - 1] = steps[index][chosen[index]].from;
  return chosen;
}

std::vector<std::string> orderByDensity(ArrayRef<Piece> pieces) {
  std::vector<std::pair<double, StringRef>> ranked;
  for (const Piece& piece : pieces) {
    double weight = 0;
    double size = 0;
    for (const Stretch& stretch : piece.stretches) {
      weight += weightOf(stretch);
      size += stretch.instructions;
    }
    if (weight > 0)
      ranked.emplace_back(weight / size, piece.symbol);
  }
  std::ranges::sort(ranked, std::greater());
  const auto symbols = llvm::make_second_range(ranked);
  return {symbols.begin(), symbols.end()};
}

} // namespace cairn::tune
