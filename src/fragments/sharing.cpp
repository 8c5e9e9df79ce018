#include "fragments/sharing.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cairn::fragments {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// The inliner's own limit is about 45 instructions, before what folds at the call.
constexpr uint32_t copyLimit = 60;
/// For `inline` functions and templates, which get a higher limit there too, and are seldom edited.
constexpr uint32_t hintedCopyLimit = 100;
/// LLVM inlines the only call to a static function whatever its size. Beyond this that saves next
/// to nothing, and would make each edit recompile the caller.
constexpr uint32_t onlyCallLimit = 180;
/// A callee of this weight is counted into its caller.
constexpr uint32_t surelyInlinedWeight = 30;
constexpr uint32_t callWeight = 5;
/// A long cycle loses one in so many members at a time, so that it takes few rounds.
constexpr size_t cycleShare = 16;
/// Copies are made by recursion.
constexpr uint32_t maxDepth = 200;
/// An initialiser that is not one plain array is copied element by element.
constexpr uint64_t initializerLimit = 4096;

/// A function that may be copied.
struct Candidate {
  Symbol* symbol = nullptr;
  uint32_t limit = 0;
  Sharing sharing = Sharing::Copy;
};

/// A function that is copied, measured with the copies in it.
struct Copied {
  Sharing sharing = Sharing::Copy;
  uint64_t weight = 0;
  uint32_t depth = 0;
  bool callsIndirectly = false;
};

struct Node {
  std::vector<Node*> next;
};

} // namespace
} // namespace cairn::fragments

// NOLINTBEGIN(readability-identifier-naming): LLVM chooses these names.
template <> struct llvm::GraphTraits<cairn::fragments::Node*> {
  using NodeRef = cairn::fragments::Node*;
  using ChildIteratorType = std::vector<NodeRef>::iterator;

  static NodeRef getEntryNode(NodeRef node) { return node; }
  static ChildIteratorType child_begin(NodeRef node) { return node->next.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->next.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace cairn::fragments {
namespace {

/// `total` sums up all references to it.
std::optional<Candidate> asCandidate(Symbol& symbol, const Reference& total) {
  const auto* function = dyn_cast<llvm::Function>(symbol.global);
  if (function == nullptr || !symbol.definition || function->isPresplitCoroutine() ||
      function->hasFnAttribute(llvm::Attribute::NoInline) ||
      llvm::any_of(*function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken)))
    return std::nullopt;
  // An `inline` function of C often has no definition to fall back on.
  if (function->hasFnAttribute(llvm::Attribute::AlwaysInline) || total.forcesInlining ||
      (function->hasAvailableExternallyLinkage() && !symbol.name.starts_with("_Z")))
    return Candidate{&symbol, std::numeric_limits<uint32_t>::max(), Sharing::WholeCopy};
  const bool hasOnlyCall = function->hasLocalLinkage() && total.uses == 1 && total.calls == 1;
  const bool isHinted =
      function->hasFnAttribute(llvm::Attribute::InlineHint) || function->hasLinkOnceLinkage();
  const uint32_t limit =
      std::max(hasOnlyCall ? onlyCallLimit : 0, isHinted ? hintedCopyLimit : copyLimit);
  if (function->isInterposable() || symbol.definition->weight > limit)
    return std::nullopt;
  return Candidate{&symbol, limit, hasOnlyCall ? Sharing::OnlyCallCopy : Sharing::Copy};
}

bool sharesInitializer(const Symbol& symbol) {
  const auto* variable = dyn_cast<llvm::GlobalVariable>(symbol.global);
  return variable != nullptr && symbol.definition && symbol.isConstant &&
         variable->hasDefinitiveInitializer() && symbol.definition->length <= initializerLimit;
}

class Policy {
public:
  /// Decides callees first. A cycle loses its largest members, and the rest is tried again.
  void choose(ArrayRef<Candidate> candidates) {
    std::vector<Node> graph(candidates.size() + 1);
    llvm::DenseMap<const Symbol*, Node*> nodes;
    for (auto [candidate, node] : llvm::zip(candidates, graph))
      graph.back().next.push_back(nodes[candidate.symbol] = &node);
    for (auto [candidate, node] : llvm::zip(candidates, graph))
      for (const Reference& reference : candidate.symbol->definition->references)
        if (Node* callee = nodes.lookup(reference.symbol))
          node.next.push_back(callee);
    for (auto cycle = llvm::scc_begin(&graph.back()); cycle->front() != &graph.back(); ++cycle) {
      if (!cycle.hasCycle()) {
        decide(candidates[cycle->front() - graph.data()]);
        continue;
      }
      std::vector<Candidate> members;
      for (const Node* node : *cycle)
        members.push_back(candidates[node - graph.data()]);
      std::ranges::sort(members, {}, [](const Candidate& member) {
        return std::tuple(member.sharing != Sharing::WholeCopy, member.symbol->definition->weight,
                          StringRef(member.symbol->name));
      });
      members.resize(members.size() - std::max<size_t>(1, members.size() / cycleShare));
      choose(members);
    }
  }

  /// Sets the sharing of a function's references, once all that they lead to is decided.
  Copied share(Definition& function) const {
    Copied whole{.weight = function.weight, .callsIndirectly = function.callsIndirectly};
    for (Reference& reference : function.references) {
      reference.sharing =
          sharesInitializer(*reference.symbol) ? Sharing::Initializer : Sharing::Nothing;
      if (const auto callee = copied_.find(reference.symbol);
          callee != copied_.end() &&
          (reference.calls != 0 || callee->second.sharing == Sharing::WholeCopy))
        addCopy(whole, reference, callee->second);
    }
    // A function whose address is only passed on can be inlined only where a pointer is called.
    if (whole.callsIndirectly)
      for (Reference& reference : function.references)
        if (const auto callee = copied_.find(reference.symbol);
            callee != copied_.end() && !reference.isCopied())
          addCopy(whole, reference, callee->second);
    return whole;
  }

private:
  static void addCopy(Copied& whole, Reference& reference, const Copied& callee) {
    reference.sharing = callee.sharing;
    whole.depth = std::max(whole.depth, callee.depth + 1);
    whole.callsIndirectly |= callee.callsIndirectly;
    if (callee.sharing == Sharing::OnlyCallCopy || callee.weight <= surelyInlinedWeight)
      whole.weight += reference.calls * (callee.weight - callWeight);
  }

  void decide(const Candidate& candidate) {
    Copied whole = share(*candidate.symbol->definition);
    whole.sharing = candidate.sharing;
    if (whole.weight <= candidate.limit && whole.depth <= maxDepth)
      copied_[candidate.symbol] = whole;
  }

  llvm::DenseMap<const Symbol*, Copied> copied_;
};

} // namespace

uint32_t weightOf(const llvm::Instruction& instruction) {
  if (const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction))
    return isa<llvm::AllocaInst>(address->stripInBoundsConstantOffsets()) ? 0 : 1;
  if (const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&instruction))
    return intrinsic->isAssumeLikeIntrinsic() ? 0 : 1;
  if (isa<llvm::CallBase>(instruction))
    return callWeight;
  if (const auto* branch = dyn_cast<llvm::BranchInst>(&instruction))
    return branch->isConditional() ? 1 : 0;
  return isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::PHINode, llvm::AllocaInst,
             llvm::ReturnInst, llvm::ExtractValueInst, llvm::InsertValueInst,
             llvm::UnreachableInst>(instruction)
             ? 0
             : 1;
}

void decideSharing(SymbolTable& symbols) {
  llvm::DenseMap<const Symbol*, Reference> totals;
  for (const Symbol& symbol : symbols.all()) {
    if (!symbol.definition)
      continue;
    for (const Reference& reference : symbol.definition->references) {
      totals[reference.symbol].uses += reference.uses;
      totals[reference.symbol].calls += reference.calls;
      totals[reference.symbol].forcesInlining |= reference.forcesInlining;
    }
  }

  std::vector<Candidate> candidates;
  for (Symbol& symbol : symbols.all())
    if (const auto candidate = asCandidate(symbol, totals.lookup(&symbol)))
      candidates.push_back(*candidate);
  Policy policy;
  policy.choose(candidates);
  // What an initialiser refers to is only declared.
  for (Symbol& symbol : symbols.all())
    if (symbol.isFunction() && symbol.definition)
      policy.share(*symbol.definition);
}

const Digest& closureOf(Symbol& symbol) {
  if (symbol.closure)
    return *symbol.closure;
  std::string text = symbol.definition->digest.raw().str();
  symbol.effort = symbol.definition->length;
  for (const Reference& reference : symbol.definition->references) {
    Symbol& other = *reference.symbol;
    text += static_cast<char>(reference.sharing);
    text += (reference.sharing == Sharing::Nothing ? other.declaration : closureOf(other)).raw();
    if (reference.isCopied())
      symbol.effort = llvm::SaturatingAdd(symbol.effort, other.effort / 2); // Others share it.
  }
  return symbol.closure.emplace(Digest::of(text));
}

} // namespace cairn::fragments
