#include "fragments/sharing.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cairn::fragments {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

uint32_t knob(const char* name, uint32_t value) {
  const char* text = getenv(name);
  return text ? atoi(text) : value;
}
/// The inliner's own limit is about 45 instructions, before what folds at the call.
const uint32_t copyLimit = knob("K_COPY", 60);
/// For `inline` functions and templates, which get a higher limit there too, and are seldom edited.
const uint32_t hintedCopyLimit = knob("K_HINT", 100);
const uint32_t onlyCallLimit = knob("K_ONLY", 180);
constexpr uint32_t callWeight = 5;
/// Copies are made by recursion.
constexpr uint32_t maxDepth = 200;
/// An initialiser that is not one plain array is copied element by element.
constexpr uint64_t initializerLimit = 4096;

/// A function that may be copied, and those of its like that it refers to.
struct Candidate {
  Symbol* symbol = nullptr;
  uint32_t limit = 0;
  bool hasOnlyCall = false;
  uint32_t depth = 0;
  std::vector<Candidate*> next;
};

} // namespace
} // namespace cairn::fragments

// NOLINTBEGIN(readability-identifier-naming): LLVM chooses these names.
template <> struct llvm::GraphTraits<cairn::fragments::Candidate*> {
  using NodeRef = cairn::fragments::Candidate*;
  using ChildIteratorType = std::vector<NodeRef>::iterator;

  static NodeRef getEntryNode(NodeRef node) { return node; }
  static ChildIteratorType child_begin(NodeRef node) { return node->next.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->next.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace cairn::fragments {
namespace {

bool mustBeInlined(const Symbol& symbol) {
  return cast<llvm::Function>(symbol.global)->hasFnAttribute(llvm::Attribute::AlwaysInline);
}

std::optional<Candidate> asCandidate(Symbol& symbol, bool hasOnlyCall) {
  const auto* function = dyn_cast<llvm::Function>(symbol.global);
  if (function == nullptr || !symbol.definition || function->isPresplitCoroutine() ||
      function->hasFnAttribute(llvm::Attribute::NoInline) ||
      llvm::any_of(*function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken)))
    return std::nullopt;
  if (mustBeInlined(symbol))
    return Candidate{&symbol, std::numeric_limits<uint32_t>::max()};
  const bool isHinted =
      function->hasFnAttribute(llvm::Attribute::InlineHint) || function->hasLinkOnceLinkage();
  const uint32_t limit = hasOnlyCall ? onlyCallLimit : isHinted ? hintedCopyLimit : copyLimit;
  if (function->isInterposable() || symbol.definition->weight > limit)
    return std::nullopt;
  return Candidate{&symbol, limit, hasOnlyCall};
}

/// All that it refers to has been decided.
void decide(Candidate& candidate) {
  Symbol& symbol = *candidate.symbol;
  uint64_t weight = symbol.definition->weight;
  for (const Reference& reference : symbol.definition->references) {
    const Symbol& callee = *reference.symbol;
    if (callee.sharing == Sharing::OnlyCallCopy ||
        (callee.isCopied() && callee.inlinedWeight <= knob("K_NEST", 30)))
      weight +=
          uint64_t{reference.calls} * callee.inlinedWeight - uint64_t{reference.calls} * callWeight;
  }
  for (const Candidate* callee : candidate.next)
    if (callee->symbol->isCopied())
      candidate.depth = std::max(candidate.depth, callee->depth + 1);
  symbol.inlinedWeight = std::min<uint64_t>(weight, std::numeric_limits<uint32_t>::max());
  if (weight <= candidate.limit && candidate.depth <= maxDepth)
    symbol.sharing = candidate.hasOnlyCall ? Sharing::OnlyCallCopy : Sharing::Copy;
}

/// Decides callees first. A cycle loses its largest member, and the rest is tried again.
void decideAll(ArrayRef<Candidate*> candidates) {
  std::vector<Candidate> graph(candidates.size() + 1);
  llvm::DenseMap<Candidate*, Candidate*> nodes;
  for (auto [candidate, node] : llvm::zip(candidates, graph))
    nodes[candidate] = &node;
  for (auto [candidate, node] : llvm::zip(candidates, graph)) {
    graph.back().next.push_back(&node);
    for (Candidate* callee : candidate->next)
      if (Candidate* other = nodes.lookup(callee))
        node.next.push_back(other);
  }
  for (auto cycle = llvm::scc_begin(&graph.back()); !cycle.isAtEnd(); ++cycle) {
    if (cycle->front() == &graph.back())
      continue;
    std::vector<Candidate*> group;
    for (const Candidate* node : *cycle)
      group.push_back(candidates[node - graph.data()]);
    if (!cycle.hasCycle()) {
      decide(*group.front());
      continue;
    }
    group.erase(std::ranges::max_element(group, {}, [](const Candidate* member) {
      const Symbol& symbol = *member->symbol;
      return std::tuple(!mustBeInlined(symbol), symbol.definition->weight, StringRef(symbol.name));
    }));
    decideAll(group);
  }
}

bool sharesInitializer(const Symbol& symbol) {
  const auto* variable = dyn_cast<llvm::GlobalVariable>(symbol.global);
  return variable != nullptr && symbol.definition && symbol.isConstant &&
         variable->hasDefinitiveInitializer() && symbol.definition->length <= initializerLimit;
}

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
    }
  }

  std::deque<Candidate> candidates;
  llvm::DenseMap<const Symbol*, Candidate*> bySymbol;
  for (Symbol& symbol : symbols.all()) {
    const Reference total = totals.lookup(&symbol);
    const bool hasOnlyCall =
        symbol.global->hasLocalLinkage() && total.uses == 1 && total.calls == 1;
    if (sharesInitializer(symbol))
      symbol.sharing = Sharing::Initializer;
    else if (auto candidate = asCandidate(symbol, hasOnlyCall))
      bySymbol[&symbol] = &candidates.emplace_back(std::move(*candidate));
  }
  std::vector<Candidate*> all;
  for (Candidate& candidate : candidates) {
    all.push_back(&candidate);
    for (const Reference& reference : candidate.symbol->definition->references)
      if (Candidate* callee = bySymbol.lookup(reference.symbol))
        candidate.next.push_back(callee);
  }
  decideAll(all);
}

const Digest& closureOf(Symbol& symbol) {
  if (symbol.closure)
    return *symbol.closure;
  std::string text = symbol.definition->digest.raw().str();
  symbol.effort = symbol.definition->length;
  for (const Reference& reference : symbol.definition->references) {
    Symbol& other = *reference.symbol;
    // What an initialiser refers to is only declared.
    const Sharing sharing = symbol.isFunction() ? other.sharing : Sharing::Nothing;
    text += static_cast<char>(sharing);
    text += (sharing == Sharing::Nothing ? other.declaration : closureOf(other)).raw();
    if (symbol.isFunction() && other.isCopied())
      symbol.effort = llvm::SaturatingAdd(symbol.effort, other.effort / 2); // Others share it.
  }
  return symbol.closure.emplace(Digest::of(text));
}

} // namespace cairn::fragments
