#include "tune/splitter.h"

#include "tune/cold_code.h"

#include <llvm/CodeGen/BasicBlockSectionUtils.h>
#include <llvm/CodeGen/MachineBlockFrequencyInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/MC/MCSymbol.h>

#include <map>

namespace cairn::tune {
namespace {

using namespace llvm;

/// A piece costs an unwind entry and longer jumps, so a few instructions stay where they are.
constexpr unsigned smallestPiece = 4;

uint32_t sizeOf(const MachineBasicBlock& block) {
  return count_if(block, [](const MachineInstr& each) { return !each.isMetaInstruction(); });
}

/// The distance between two labels is a constant only within a section.
bool measuresLabels(const Function& function) {
  return any_of(function, [](const BasicBlock& block) {
    const BlockAddress* address = BlockAddress::lookup(&block);
    return address != nullptr && any_of(address->users(), IsaPred<ConstantExpr>);
  });
}

/// 1 for each block that likely branches lead to.
std::vector<uint64_t> guessCounts(const MachineFunction& function, ArrayRef<double> runs) {
  std::vector<uint64_t> counts(function.size());
  if (function.getFunction().hasFnAttribute(Attribute::Cold))
    return counts;
  SmallVector<const MachineBasicBlock*> warm;
  for (const MachineBasicBlock& block : function)
    if (runs[block.getNumber()] >= usualRuns)
      warm.push_back(&block);
  while (!warm.empty()) {
    const MachineBasicBlock& block = *warm.pop_back_val();
    if (block.isEHPad() || std::exchange(counts[block.getNumber()], 1) != 0)
      continue;
    uint64_t best = 0;
    for (auto next = block.succ_begin(); next != block.succ_end(); ++next)
      best = std::max<uint64_t>(best, block.getSuccProbability(next).getNumerator());
    for (auto next = block.succ_begin(); next != block.succ_end(); ++next)
      if (block.getSuccProbability(next).getNumerator() * coldOdds >= best)
        warm.push_back(*next);
  }
  return counts;
}

/// A function's landing pads are found from one base address.
void gatherLandingPads(const MachineFunction& function, std::vector<unsigned>& tiers) {
  unsigned hottest = UINT_MAX;
  for (const MachineBasicBlock& block : function)
    if (block.isEHPad())
      hottest = std::min(hottest, tiers[block.getNumber()]);
  for (const MachineBasicBlock& block : function)
    if (block.isEHPad())
      tiers[block.getNumber()] = hottest;
}

void dissolveSmallPieces(ArrayRef<PlacedBlock> blocks, std::vector<unsigned>& tiers) {
  std::map<unsigned, unsigned> sizes;
  for (const auto [block, tier] : zip(blocks, tiers))
    sizes[tier] += block.stretch.instructions;
  unsigned kept = sizes.begin()->first;
  for (const auto [tier, size] : sizes) {
    if (size >= smallestPiece)
      kept = tier;
    std::ranges::replace(tiers, tier, kept);
  }
}

class Splitter : public MachineFunctionPass {
public:
  Splitter(std::optional<Thresholds> thresholds, std::vector<Piece>& pieces)
      : MachineFunctionPass(id), thresholds_(std::move(thresholds)), pieces_(pieces) {}

  StringRef getPassName() const override { return "Split by tiers"; }

  void getAnalysisUsage(AnalysisUsage& usage) const override {
    usage.addRequired<MachineBlockFrequencyInfoWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction& function) override {
    const std::vector<PlacedBlock> blocks = survey(function);
    const Function& source = function.getFunction();
    if (!source.hasSection() && !source.hasOptNone() && !measuresLabels(source))
      split(function, blocks);
    for (const MachineBasicBlock& block : function) {
      if (block.isEntryBlock())
        pieces_.push_back({function.getName().str()});
      else if (block.isBeginSection())
        pieces_.push_back({block.getSymbol()->getName().str()});
      pieces_.back().stretches.push_back({sizeOf(block), blocks[block.getNumber()].stretch.count});
    }
    return true;
  }

private:
  /// Afterwards each block's number is its index.
  std::vector<PlacedBlock> survey(MachineFunction& function) const {
    const auto& frequencies = getAnalysis<MachineBlockFrequencyInfoWrapperPass>().getMBFI();
    std::vector<uint64_t> counts;
    std::vector<double> runs;
    for (const MachineBasicBlock& block : function) {
      counts.push_back(frequencies.getBlockProfileCount(&block).value_or(0));
      runs.push_back(frequencies.getBlockFreqRelativeToEntryBlock(&block));
    }
    function.RenumberBlocks();
    if (!thresholds_)
      counts = guessCounts(function, runs);

    std::vector<PlacedBlock> blocks;
    for (MachineBasicBlock& block : function) {
      blocks.push_back({{sizeOf(block), counts[block.getNumber()]}});
      if (MachineBasicBlock* before = block.getPrevNode();
          before != nullptr && before->getFallThrough(/*JumpToFallThrough=*/false) == &block)
        blocks.back().fallsIn = before->getSuccProbability(find(before->successors(), &block))
                                    .scale(counts[before->getNumber()]);
    }
    return blocks;
  }

  void split(MachineFunction& function, ArrayRef<PlacedBlock> blocks) const {
    const Thresholds thresholds = thresholds_.value_or(Thresholds{1});
    std::vector<unsigned> tiers = assignTiers(blocks, thresholds);
    gatherLandingPads(function, tiers);
    dissolveSmallPieces(blocks, tiers);
    if (thresholds_)
      dropPadding(function, tiers);
    if (all_equal(tiers))
      return;
    function.setBBSectionsType(BasicBlockSection::Preset);
    const auto rankOf = [&](const MachineBasicBlock& block) {
      const unsigned tier = tiers[block.getNumber()];
      return tier == tiers.front() ? 0 : tier + 1;
    };
    for (MachineBasicBlock& block : function) {
      const bool isCold = rankOf(block) > thresholds.size();
      block.setSectionID(isCold ? MBBSectionID::ColdSectionID : MBBSectionID(rankOf(block)));
      if (isCold)
        block.setAlignment(Align(1));
    }
    sortBasicBlocksAndUpdateBranches(
        function, [&](const auto& a, const auto& b) { return rankOf(a) < rankOf(b); });
    avoidZeroOffsetLandingPad(function);
  }

  /// Only the hottest code is worth aligning.
  static void dropPadding(MachineFunction& function, ArrayRef<unsigned> tiers) {
    if (tiers.front() != 0)
      function.setAlignment(Align(1));
    for (MachineBasicBlock& block : function)
      if (tiers[block.getNumber()] != 0)
        block.setAlignment(Align(1));
  }

  static inline char id = 0;
  std::optional<Thresholds> thresholds_;
  std::vector<Piece>& pieces_;
};

} // namespace

Pass* makeSplitter(std::optional<Thresholds> thresholds, std::vector<Piece>& pieces) {
  return new Splitter(std::move(thresholds), pieces);
}

} // namespace cairn::tune
