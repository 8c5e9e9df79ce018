#include "tune/benefit.h"

#include "ir/assembly.h"
#include "tune/flow.h"
#include "tune/marks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cairn::tune {
namespace {

using namespace llvm;

// Prices, in simple instructions.
constexpr double branchPrice = 3;
constexpr double callPrice = 6;
/// An inlined callback also frees the registers around it, and lets its loop be vectorized.
constexpr double inliningPrice = 20;
constexpr double divisionPrice = 12;

constexpr uint64_t shortLength = 64; ///< Of a loop that is unrolled, or bytes copied in line.
constexpr double guessedTrips = 32;  ///< As LLVM guesses for a loop.
constexpr size_t deepestWrapper = 8;

bool isFree(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  const auto* branch = dyn_cast<BranchInst>(&instruction);
  return isa<PHINode, AllocaInst>(instruction) || (branch && branch->isUnconditional()) ||
         (intrinsic && intrinsic->isAssumeLikeIntrinsic());
}

bool isShort(const Constant* value) {
  const auto* number = dyn_cast_or_null<ConstantInt>(value);
  return number != nullptr && number->getValue().ule(shortLength);
}

bool canBeCopied(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr)
    return true;
  // Assembly code may define a label.
  return !call->cannotDuplicate() && !ir::assemblyOf(*call).value_or("").contains(':');
}

/// A counter would get a copy for each of its values.
bool changesInRecursion(const Argument& parameter) {
  const Function& function = *parameter.getParent();
  return any_of(function.users(), [&](const User* user) {
    const auto* call = dyn_cast<CallBase>(user);
    if (!call || call->getFunction() != &function || call->getCalledFunction() != &function)
      return false;
    const Value* passed = call->getArgOperand(parameter.getArgNo());
    return !isa<Argument, Constant>(passed);
  });
}

} // namespace

bool Benefit::isNoticeable() const { return share() >= 0.03; }

Function* copyableCallee(const CallBase& call) {
  Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->isDeclarationForLinker() || callee->isInterposable() ||
      (callee->hasExternalLinkage() && !callee->isDSOLocal()) || callee->isVarArg() ||
      callee->hasOptNone() || callee->isPresplitCoroutine() ||
      callee->hasFnAttribute(Attribute::Naked) || call.getFunction()->hasOptNone())
    return nullptr;
  return callee;
}

bool isAsked(const Argument& parameter) {
  return parameter.getParent()->getAttributes().hasParamAttr(parameter.getArgNo(), askedMark);
}

bool canBind(const Argument& parameter, const Constant& value) {
  if (parameter.use_empty() || parameter.hasPointeeInMemoryValueAttr() || isa<UndefValue>(value))
    return false;
  return isAsked(parameter) || isa<Function>(value) || !changesInRecursion(parameter);
}

class Benefits::Folding {
public:
  Folding(Benefits& benefits, const Key& key)
      : benefits_(benefits), key_(key), function_(*key.first),
        frequencies_(benefits.analyses_.getResult<BlockFrequencyAnalysis>(function_)),
        odds_(benefits.analyses_.getResult<BranchProbabilityAnalysis>(function_)),
        loops_(benefits.analyses_.getResult<LoopAnalysis>(function_)) {}

  Benefit run() {
    if (any_of(function_, [](const BasicBlock& block) { return block.hasAddressTaken(); }) ||
        !all_of(instructions(function_), canBeCopied))
      return {};
    for (const auto [parameter, value] : zip(function_.args(), key_.second)) {
      if (value != nullptr)
        constants_[&parameter] = value;
      result_.isAsked |= value != nullptr && isAsked(parameter);
    }
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_)) {
      if (enter(*block))
        for (Instruction& instruction : *block)
          visit(instruction);
      leave(*block);
    }
    if (reentries_ > 0)
      result_.entries =
          function_.hasProfileData() ? 1 / std::max(1 - reentries_, 1e-6) : guessedTrips;
    result_.saved *= result_.entries;
    result_.remaining *= result_.entries;
    result_.totalSize += result_.size;
    return result_;
  }

private:
  /// What reaches a block on forward edges, for each call.
  struct Inflow {
    double before = 0;
    double after = 0;
    bool isLive = false;
  };

  bool enter(const BasicBlock& block) {
    const Inflow inflow = block.isEntryBlock() ? Inflow{1, 1, true} : inflows_.lookup(&block);
    isLive_ = inflow.isLive;
    runs_ = inflow.before > 0 ? runsPerCall(block, frequencies_) * inflow.after / inflow.before : 0;
    chosen_ = nullptr;
    return isLive_;
  }

  void leave(const BasicBlock& block) {
    passed_.insert(&block);
    for (const auto [index, next] : enumerate(successors(&block))) {
      const BranchProbability edge = odds_.getEdgeProbability(&block, index);
      const double odds = static_cast<double>(edge.getNumerator()) / edge.getDenominator();
      Inflow& inflow = inflows_[next];
      inflow.before += runsPerCall(block, frequencies_) * odds;
      if (!isLive_ || (chosen_ != nullptr && next != chosen_))
        continue;
      const bool isFirst = liveEdges_.insert({&block, next}).second;
      inflow.after += runs_ * (chosen_ == nullptr ? odds : isFirst ? 1 : 0);
      inflow.isLive = true;
    }
  }

  /// Only for a value that the bindings make constant.
  Constant* folded(const Value* value) const { return constants_.lookup(value); }

  Constant* foldPhi(PHINode& phi) const {
    Constant* common = nullptr;
    for (const auto [block, value] : zip(phi.blocks(), phi.incoming_values())) {
      if (value == &phi ||
          (passed_.contains(block) && !liveEdges_.contains({block, phi.getParent()})))
        continue;
      Constant* constant = isa<Constant>(value) ? cast<Constant>(value) : folded(value);
      if (constant == nullptr || (common != nullptr && common != constant))
        return nullptr;
      common = constant;
    }
    return common;
  }

  bool fold(Instruction& instruction) {
    SmallVector<Value*> operands;
    for (Value* operand : instruction.operands())
      operands.push_back(folded(operand) != nullptr ? folded(operand) : operand);
    if (instruction.isTerminator()) {
      auto* value = dyn_cast<ConstantInt>(operands.front());
      if (auto* branch = dyn_cast<BranchInst>(&instruction); branch && value)
        chosen_ = branch->getSuccessor(value->isZero() ? 1 : 0);
      if (auto* choice = dyn_cast<SwitchInst>(&instruction); choice && value)
        chosen_ = choice->findCaseValue(value)->getCaseSuccessor();
      return chosen_ != nullptr;
    }
    if (instruction.mayHaveSideEffects() || instruction.getType()->isVoidTy())
      return false;
    Value* simpler =
        simplifyInstructionWithOperands(&instruction, operands, function_.getDataLayout());
    if (auto* constant = dyn_cast_or_null<Constant>(simpler))
      constants_[&instruction] = constant;
    return simpler != nullptr;
  }

  /// What an instruction that stays saves by a constant operand.
  double discountOn(const Instruction& instruction) const {
    if (instruction.isIntDivRem())
      return folded(instruction.getOperand(1)) != nullptr ? divisionPrice : 0;
    if (const auto* copy = dyn_cast<MemIntrinsic>(&instruction))
      return isShort(folded(copy->getLength())) ? callPrice + inliningPrice : 0;
    const BasicBlock* block = instruction.getParent();
    const Loop* loop = loops_.getLoopFor(block);
    const bool endsLoop = isa<ICmpInst>(instruction) && loop && loop->isInnermost() &&
                          loop->isLoopExiting(block) &&
                          is_contained(block->getTerminator()->operands(), &instruction);
    const auto isShortBound = [&](const Value* operand) {
      return isShort(folded(operand)) && !folded(operand)->isNullValue();
    };
    return endsLoop && any_of(instruction.operands(), isShortBound) ? branchPrice : 0;
  }

  void save(double price, uint32_t Effects::* effect) {
    result_.saved += runs_ * price;
    ++(result_.effects.*effect);
  }

  void visit(Instruction& instruction) {
    if (auto* phi = dyn_cast<PHINode>(&instruction))
      constants_[phi] = foldPhi(*phi);
    if (isFree(instruction))
      return;
    if (any_of(instruction.operands(), [&](const Value* operand) { return folded(operand); })) {
      if (fold(instruction))
        return instruction.isTerminator() ? save(branchPrice, &Effects::branches)
                                          : save(1, &Effects::instructions);
      if (const double discount = discountOn(instruction); discount > 0)
        save(discount, &Effects::instructions);
      else if (auto* call = dyn_cast<CallBase>(&instruction))
        visitCall(*call);
    }
    ++result_.size;
    result_.remaining += runs_ * (isa<CallBase>(instruction) ? callPrice : 1);
  }

  void visitCall(CallBase& call) {
    Function* callee = copyableCallee(call);
    if (auto* target = dyn_cast_or_null<Function>(folded(call.getCalledOperand()))) {
      save(branchPrice, &Effects::directCalls);
      if (!target->isDeclaration() && !target->isInterposable() &&
          !target->hasFnAttribute(Attribute::NoInline) &&
          target->getInstructionCount() <= inlinableSize)
        save(inliningPrice, &Effects::inlinableCalls);
    }
    if (callee == nullptr)
      return;
    Key inner{callee, {}};
    for (const auto [parameter, argument] : zip(callee->args(), call.args())) {
      Constant* value = folded(argument);
      inner.second.push_back(value != nullptr && canBind(parameter, *value) ? value : nullptr);
    }
    if (count(inner.second, nullptr) != std::ssize(inner.second))
      passOn(inner);
  }

  void passOn(const Key& inner) {
    double runs = 1;
    for (Folding* outer : reverse(benefits_.active_)) {
      runs *= outer->runs_;
      if (outer->key_.first == inner.first) {
        outer->reentries_ += runs;
        return;
      }
    }
    if (benefits_.active_.size() >= deepestWrapper)
      return;
    const Benefit& benefit = benefits_.of(*inner.first, inner.second);
    if (!benefit.isNoticeable() && !benefit.isAsked)
      return;
    result_.saved += runs_ * benefit.saved;
    result_.remaining += runs_ * benefit.remaining;
    result_.isAsked |= benefit.isAsked;
    if (callees_.insert(&benefit).second) {
      result_.totalSize += benefit.totalSize;
      ++result_.effects.callees;
    }
  }

  Benefits& benefits_;
  const Key& key_;
  Function& function_;
  const BlockFrequencyInfo& frequencies_;
  const BranchProbabilityInfo& odds_;
  const LoopInfo& loops_;

  DenseMap<const Value*, Constant*> constants_;
  DenseMap<const BasicBlock*, Inflow> inflows_;
  DenseSet<const BasicBlock*> passed_;
  DenseSet<std::pair<const BasicBlock*, const BasicBlock*>> liveEdges_;
  DenseSet<const Benefit*> callees_;
  double reentries_ = 0; ///< Calls back into the function, for each call of it.
  Benefit result_;

  // Of the current block.
  bool isLive_ = false;
  double runs_ = 0;
  const BasicBlock* chosen_ = nullptr; ///< The one successor that remains.
};

const Benefit& Benefits::of(Function& function, const Bindings& bindings) {
  const Key key{&function, bindings};
  if (const auto known = known_.find(key); known != known_.end())
    return known->second;
  Folding folding(*this, key);
  active_.push_back(&folding);
  const Benefit benefit = folding.run();
  active_.pop_back();
  return known_[key] = benefit;
}

Bindings Benefits::trimmed(Function& function, Bindings bindings) {
  const Benefit& whole = of(function, bindings);
  for (const auto [parameter, value] : zip(function.args(), bindings)) {
    if (value == nullptr || isAsked(parameter))
      continue;
    Constant* const dropped = std::exchange(value, nullptr);
    const Benefit& rest = of(function, bindings);
    if (rest.share() < whole.share() - 0.02 || rest.isAsked != whole.isAsked)
      value = dropped;
  }
  return bindings;
}

} // namespace cairn::tune
