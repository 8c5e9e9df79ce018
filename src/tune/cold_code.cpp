#include "tune/cold_code.h"

#include "ir/loops.h"
#include "tune/flow.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace cairn::tune {
namespace {

using namespace llvm;
using Blocks = DenseSet<const BasicBlock*>;

/// A program's ordinary end is no sign of an error.
bool exitsWell(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  const auto* status = call.arg_size() == 1 ? dyn_cast<Constant>(call.getArgOperand(0)) : nullptr;
  return callee != nullptr && callee->getName().ends_with_insensitive("exit") &&
         status != nullptr && status->isNullValue();
}

bool isColdCall(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr &&
         (call->hasFnAttr(Attribute::Cold) || (call->doesNotReturn() && !exitsWell(*call)));
}

/// The blocks from which every path leads to a cold call, with no loop on the way.
Blocks findDoomedBlocks(const Function& function) {
  Blocks doomed;
  for (const BasicBlock* block : post_order(&function)) {
    const auto isDoomed = [&](const BasicBlock* next) {
      return next->isEHPad() || doomed.contains(next);
    };
    if (any_of(*block, isColdCall) || (!succ_empty(block) && all_of(successors(block), isDoomed)))
      doomed.insert(block);
  }
  return doomed;
}

/// The successors that are no colder than the block.
SmallVector<const BasicBlock*> likelySuccessors(const BasicBlock& block, const Blocks& doomed) {
  SmallVector<uint32_t> weights;
  if (!extractBranchWeights(*block.getTerminator(), weights) || weights.size() != succ_size(&block))
    weights.assign(succ_size(&block), 1);
  const bool hasChoice = !all_of(successors(&block), [&](const BasicBlock* next) {
    return next->isEHPad() || doomed.contains(next);
  });
  SmallVector<const BasicBlock*> likely;
  for (const auto [next, weight] : zip(successors(&block), weights))
    if (!next->isEHPad() && (!hasChoice || !doomed.contains(next)) &&
        weight * coldOdds > *max_element(weights))
      likely.push_back(next);
  return likely;
}

void steerAround(Function& function, const Blocks& cold) {
  const auto isCold = [&](const BasicBlock* block) { return cold.contains(block); };
  for (BasicBlock& block : function) {
    Instruction& branch = *block.getTerminator();
    if (isCold(&block) || !isa<BranchInst, SwitchInst>(branch) || hasBranchWeightMD(branch) ||
        none_of(successors(&block), isCold))
      continue;
    SmallVector<uint32_t> weights;
    for (const BasicBlock* next : successors(&block))
      weights.push_back(isCold(next) ? 1 : coldOdds * coldOdds);
    setBranchWeights(branch, weights, /*IsExpected=*/false);
  }
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder())
    if (isCold(loop->getHeader()))
      addStringMetadataToLoop(loop, "llvm.loop.unroll.disable", 1);
}

void optimizeForSize(Function& function) {
  if (function.hasOptNone() || function.hasFnAttribute(Attribute::Hot))
    return;
  function.addFnAttr(Attribute::Cold);
  function.addFnAttr(Attribute::OptimizeForSize);
}

} // namespace

Blocks findColdBlocks(Function& function, FunctionAnalysisManager& analyses) {
  const BlockFrequencyInfo& frequencies = analyses.getResult<BlockFrequencyAnalysis>(function);
  const Blocks doomed = findDoomedBlocks(function);
  Blocks cold(from_range, make_pointer_range(function));
  SmallVector<const BasicBlock*> warm;
  for (const BasicBlock& block : function)
    if (runsPerCall(block, frequencies) >= usualRuns)
      warm.push_back(&block);
  while (!warm.empty())
    if (const BasicBlock* block = warm.pop_back_val(); cold.erase(block))
      warm.append(likelySuccessors(*block, doomed));
  return cold;
}

void markColdCode(Module& module, FunctionAnalysisManager& analyses) {
  Blocks cold;
  for (Function& function : module) {
    if (function.isDeclaration() || function.hasOptNone())
      continue;
    const Blocks own = findColdBlocks(function, analyses);
    steerAround(function, own);
    cold.insert_range(own);
  }
  const auto isColdUse = [&](const Use& use) {
    const auto* call = dyn_cast<CallBase>(use.getUser());
    return call != nullptr && call->isCallee(&use) &&
           (cold.contains(call->getParent()) ||
            call->getFunction()->hasFnAttribute(Attribute::Cold));
  };
  // A function with a loop may do the program's whole work, whoever calls it.
  for (bool hasGrown = true; std::exchange(hasGrown, false);) {
    for (Function& function : module) {
      if (function.isDeclaration() || function.hasFnAttribute(Attribute::Cold) ||
          !function.hasLocalLinkage() || !all_of(function.uses(), isColdUse) ||
          ir::hasLoop(function))
        continue;
      optimizeForSize(function);
      hasGrown |= function.hasFnAttribute(Attribute::Cold);
    }
  }
}

void markUnusedFunctions(Module& module) {
  for (Function& function : module)
    if (const auto count = function.getEntryCount();
        count && count->getCount() == 0 && function.hasFnAttribute(Attribute::Cold))
      optimizeForSize(function);
}

} // namespace cairn::tune
