#include "tune/calibration.h"

#include "tune/flow.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace cairn::tune {
namespace {

using namespace llvm;

constexpr StringRef anchorKind = "cairn.count";
/// A smaller difference may come from a copy of an anchor that was folded away.
constexpr double leastError = 4;

struct Anchor {
  const Metadata* origin = nullptr; ///< Stands for the function that it was placed in.
  double count = 0;
  double derived = 0; ///< The sum of LLVM's counts for its copies.

  double error() const { return count / derived; }
};

/// The median, by counts.
double typicalError(std::vector<Anchor> anchors) {
  std::ranges::sort(anchors, {}, &Anchor::error);
  double missing = 0;
  for (const Anchor& anchor : anchors)
    missing += anchor.count / 2;
  return find_if(anchors, [&](const Anchor& each) { return (missing -= each.count) <= 0; })
      ->error();
}

} // namespace

void placeAnchors(Module& module, FunctionAnalysisManager& analyses) {
  LLVMContext& context = module.getContext();
  forEachCounted(module, analyses, [&](Instruction& instruction, uint64_t count) {
    // These seldom move to another block.
    if (count == 0 || !isa<StoreInst, CallBase, SwitchInst>(instruction))
      return;
    Metadata* number = ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), count));
    Metadata* origin = MDString::get(context, instruction.getFunction()->getName());
    instruction.setMetadata(anchorKind, MDNode::getDistinct(context, {number, origin}));
  });
}

void fitToAnchors(Module& module, FunctionAnalysisManager& analyses) {
  const unsigned kind = module.getMDKindID(anchorKind);
  MapVector<const MDNode*, Anchor> anchors;
  DenseMap<const Metadata*, SmallPtrSet<Function*, 1>> hosts;
  forEachCounted(module, analyses, [&](Instruction& instruction, uint64_t derived) {
    const MDNode* node = instruction.getMetadata(kind);
    if (node == nullptr)
      return;
    instruction.setMetadata(kind, nullptr);
    const uint64_t count = mdconst::extract<ConstantInt>(node->getOperand(0))->getZExtValue();
    Anchor& anchor = anchors[node];
    anchor.origin = node->getOperand(1);
    anchor.count = static_cast<double>(count);
    hosts[anchor.origin].insert(instruction.getFunction());
    anchor.derived += static_cast<double>(derived);
  });

  MapVector<Function*, std::vector<Anchor>> byFunction;
  for (const auto& [node, anchor] : anchors)
    if (const auto& all = hosts[anchor.origin]; all.size() == 1 && anchor.derived > 0)
      byFunction[*all.begin()].push_back(anchor);
  for (auto& [function, own] : byFunction) {
    if (const double error = typicalError(std::move(own)); error >= leastError) {
      const auto entries = static_cast<double>(function->getEntryCount()->getCount());
      function->setEntryCount(static_cast<uint64_t>(entries * error));
    }
  }
}

} // namespace cairn::tune
