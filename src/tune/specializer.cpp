#include "tune/specializer.h"

#include "tune/benefit.h"
#include "tune/flow.h"
#include "tune/inlining.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <deque>

namespace cairn::tune {
namespace {

using namespace llvm;

/// Ends a recursion that makes ever new constants.
constexpr size_t mostCopiesOfOne = 256;

/// A call that runs this often in a call of its caller is in a loop.
constexpr double loopRuns = 4;

/// In IR instructions. A program may grow by a fiftieth, or by more while all of it would still fit
/// in a first-level cache.
int64_t budgetFor(int64_t size) {
  return std::max(size / 50, std::min<int64_t>(4'000, 16'000 - size));
}

std::string describe(const Constant* value) {
  if (value == nullptr)
    return "_";
  if (const auto* number = dyn_cast<ConstantInt>(value))
    return toString(number->getValue(), 10, /*Signed=*/number->getBitWidth() > 1);
  if (isa<Function>(value))
    return demangle(value->getName());
  const Value* object = getUnderlyingObject(value);
  std::string text;
  raw_string_ostream out(text);
  if (StringRef string;
      object->getName().starts_with(".str") && getConstantStringInfo(value, string))
    (out << '"').write_escaped(string.take_front(40)) << '"';
  else if (isa<GlobalValue>(object))
    out << '&' << demangle(object->getName());
  else
    value->printAsOperand(out, /*PrintType=*/false);
  return text;
}

bool passes(const CallBase& call, const Bindings& bindings) {
  return all_of(zip(call.args(), bindings), [](const auto& pair) {
    return std::get<1>(pair) == nullptr || std::get<0>(pair) == std::get<1>(pair);
  });
}

class Specializer {
public:
  Specializer(Module& module, FunctionAnalysisManager& analyses, FunctionPassManager simplify)
      : module_(module), analyses_(analyses), simplify_(std::move(simplify)), benefits_(analyses),
        isTrained_(module.getProfileSummary(/*IsCS=*/false) != nullptr),
        budget_(budgetFor(module.getInstructionCount())) {}

  std::vector<Specialization> run() {
    double executed = 0;
    for (Function& function : module_) {
      collect(function);
      for (BasicBlock& block : function)
        executed += isTrained_ ? runsOf(block) * static_cast<double>(block.size()) : 0;
    }
    // A copy of a hundred instructions must save a thousandth of the training run, or else a
    // hundred instructions in each call of its caller.
    const double leastScore = isTrained_ ? executed * 1e-5 : 1;
    while (Candidate* best = takeBest(leastScore))
      copy(*best);

    std::vector<Specialization> all;
    for (const Candidate* candidate : copied_)
      if (isCalled(*candidate->copy))
        all.push_back(summarize(*candidate));
    return all;
  }

private:
  struct Site {
    CallBase* call;
    double runs;
  };

  struct Candidate {
    Function* original;
    Bindings bindings;
    Benefit benefit;
    std::vector<Site> sites;
    bool isOpen = true;
    Function* copy = nullptr;
  };

  /// What is known of a function that is called with constants.
  struct Family {
    std::vector<Site> sites;
    std::vector<Candidate*> copied;
  };

  /// In training, or else in one call of the function that a chain of copies starts from.
  double runsOf(BasicBlock& block) {
    Function& function = *block.getParent();
    const BlockFrequencyInfo& frequencies = analyses_.getResult<BlockFrequencyAnalysis>(function);
    if (isTrained_)
      return static_cast<double>(frequencies.getBlockProfileCount(&block).value_or(0));
    return guessedEntries_.lookup_or(&function, 1.0) * runsPerCall(block, frequencies);
  }

  static bool isCalled(const Function& function) {
    return !function.hasLocalLinkage() || any_of(function.users(), [&](const User* user) {
      const auto* instruction = dyn_cast<Instruction>(user);
      return instruction == nullptr || instruction->getFunction() != &function;
    });
  }

  void collect(Function& caller) {
    for (Instruction& instruction : instructions(caller)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      Function* callee = call != nullptr ? copyableCallee(*call) : nullptr;
      if (callee == nullptr)
        continue;
      if (const Candidate* present = byCopy_.lookup(callee))
        callee = present->original;
      Bindings bindings;
      for (const auto [parameter, argument] : zip(callee->args(), call->args())) {
        auto* value = dyn_cast<Constant>(argument);
        bindings.push_back(value != nullptr && canBind(parameter, *value) ? value : nullptr);
      }
      if (count(bindings, nullptr) != std::ssize(bindings))
        add({call, runsOf(*call->getParent())}, *callee, std::move(bindings));
    }
  }

  void add(const Site& site, Function& callee, Bindings bindings) {
    Family& family = families_[&callee];
    family.sites.push_back(site);
    for (const Candidate* candidate : family.copied)
      offer(*candidate, site);
    if (const Benefit& whole = benefits_.of(callee, bindings);
        !whole.isAsked && (!whole.isNoticeable() || callee.hasOptSize()))
      return;
    bindings = benefits_.trimmed(callee, std::move(bindings));
    Candidate*& candidate = byBindings_[{&callee, bindings}];
    if (candidate == nullptr)
      candidate = &candidates_.emplace_back(&callee, bindings, benefits_.of(callee, bindings));
    candidate->sites.push_back(site);
  }

  /// Of the calls from outside the function, less what they save already.
  double savingOf(const Candidate& candidate) const {
    double saving = 0;
    for (const Site& site : candidate.sites) {
      const Function& caller = *site.call->getFunction();
      if (&caller == candidate.original || !isCalled(caller))
        continue;
      const Candidate* present = byCopy_.lookup(site.call->getCalledFunction());
      const double share = candidate.benefit.share() - (present ? present->benefit.share() : 0);
      saving += site.runs * share * (candidate.benefit.saved + candidate.benefit.remaining);
    }
    return saving;
  }

  /// A function goes away with its last call.
  static int64_t refundOf(const Candidate& candidate) {
    const Function& original = *candidate.original;
    const bool takesAll = all_of(original.uses(), [&](const Use& use) {
      const auto* call = dyn_cast<CallBase>(use.getUser());
      return call != nullptr && call->isCallee(&use) &&
             (call->getFunction() == &original || passes(*call, candidate.bindings));
    });
    return original.hasLocalLinkage() && isCalled(original) && takesAll
               ? original.getInstructionCount()
               : 0;
  }

  Candidate* takeBest(double leastScore) {
    while (true) {
      Candidate* best = nullptr;
      double bestScore = leastScore;
      for (Candidate& candidate : candidates_) {
        if (!candidate.isOpen)
          continue;
        const double score = candidate.benefit.isAsked
                                 ? std::numeric_limits<double>::infinity()
                                 : savingOf(candidate) / (candidate.benefit.totalSize + 1);
        if (score > bestScore) {
          best = &candidate;
          bestScore = score;
        }
      }
      if (best == nullptr)
        return nullptr;
      best->isOpen = false;
      if (families_[best->original].copied.size() >= mostCopiesOfOne)
        continue;
      if (best->benefit.isAsked)
        return best;
      if (const int64_t refund = refundOf(*best); best->benefit.totalSize - refund <= budget_) {
        budget_ -= std::max<int64_t>(best->benefit.size - refund, 0);
        return best;
      }
    }
  }

  void copy(Candidate& candidate) {
    Function& original = *candidate.original;
    ValueToValueMapTy map;
    Function& copy = *CloneFunction(&original, map);
    Family& family = families_[&original];
    family.copied.push_back(&candidate);
    copy.setName(original.getName() + ".specialized." + Twine(family.copied.size()));
    copy.setLinkage(GlobalValue::InternalLinkage);
    copy.setComdat(nullptr);
    for (const auto [parameter, value] : zip(copy.args(), candidate.bindings))
      if (value != nullptr)
        parameter.replaceAllUsesWith(value);
    if (isTrained_)
      copy.setEntryCount(0);
    simplify_.run(copy, analyses_);

    candidate.copy = &copy;
    copied_.push_back(&candidate);
    byCopy_[&copy] = &candidate;
    guessedEntries_[&copy] = 0;
    for (const Site& site : family.sites)
      offer(candidate, site);
    collect(copy);
  }

  /// Makes a call use the copy, if it can and has no better one.
  void offer(const Candidate& candidate, const Site& site) {
    Function& present = *site.call->getCalledFunction();
    const auto rank = [](const Candidate& each) {
      return std::pair(each.benefit.isAsked ? -count(each.bindings, nullptr) : INT_MIN,
                       each.benefit.share());
    };
    const Candidate* rival = byCopy_.lookup(&present);
    if (!passes(*site.call, candidate.bindings) || (rival && rank(*rival) >= rank(candidate)))
      return;
    site.call->setCalledFunction(candidate.copy);
    // In a loop, a small copy is worth inlining from another file too.
    if (const unsigned size = candidate.benefit.size;
        site.runs >= loopRuns && size <= inlinableSize && size <= budget_ && release(*site.call))
      budget_ -= size;
    const Function* caller = site.call->getFunction();
    if (caller == candidate.copy || caller == candidate.original)
      return;
    const double entries = site.runs * candidate.benefit.entries;
    guessedEntries_[candidate.copy] += entries;
    if (const auto count = present.getEntryCount()) {
      const auto moved =
          static_cast<uint64_t>(std::min(entries, static_cast<double>(count->getCount())));
      present.setEntryCount(count->getCount() - moved);
      candidate.copy->setEntryCount(candidate.copy->getEntryCount(true)->getCount() + moved);
    }
  }

  static Specialization summarize(const Candidate& candidate) {
    const Benefit& benefit = candidate.benefit;
    const auto arguments = map_range(candidate.bindings, describe);
    return {.function = candidate.original->getName().str(),
            .arguments = {arguments.begin(), arguments.end()},
            .calls = candidate.copy->getNumUses(),
            .size = benefit.size,
            .savedPercent = static_cast<uint32_t>(benefit.share() * 100),
            .wasAsked = benefit.isAsked,
            .effects = benefit.effects};
  }

  Module& module_;
  FunctionAnalysisManager& analyses_;
  FunctionPassManager simplify_;
  Benefits benefits_;
  bool isTrained_;
  int64_t budget_;

  std::deque<Candidate> candidates_;
  std::vector<Candidate*> copied_;
  std::map<std::pair<Function*, Bindings>, Candidate*> byBindings_;
  std::map<Function*, Family> families_;
  DenseMap<const Function*, Candidate*> byCopy_;
  DenseMap<const Function*, double> guessedEntries_;
};

} // namespace

std::vector<Specialization> specialize(Module& module, FunctionAnalysisManager& analyses,
                                       FunctionPassManager simplify) {
  return Specializer(module, analyses, std::move(simplify)).run();
}

} // namespace cairn::tune
