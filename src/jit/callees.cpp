#include "jit/callees.h"

#include "ir/loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cairn::jit {
namespace {

// In unoptimised instructions.
constexpr size_t largestCallee = 500;
constexpr size_t calleeBudget = 20'000;

/// Without an -O flag every function is marked `noinline`, so the user's own mark cannot be seen.
bool dependsOnItsFrame(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr &&
         llvm::is_contained({llvm::Intrinsic::returnaddress, llvm::Intrinsic::frameaddress},
                            call->getIntrinsicID());
}

bool isOfTheSystem(const llvm::Function& function) {
  const llvm::DISubprogram* described = function.getSubprogram();
  return described != nullptr && described->getFilename().starts_with("/usr/");
}

} // namespace

std::vector<const llvm::Function*> findCallees(const llvm::Function& root,
                                               function_ref<bool(const llvm::Function&)> accept) {
  llvm::SetVector<const llvm::Function*> callers;
  callers.insert(&root);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t index = 0; index < callers.size(); ++index) {
    for (const llvm::Instruction& instruction : llvm::instructions(*callers[index])) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
      if (callee && !callee->isDeclaration() && !callers.contains(callee) && accept(*callee))
        callers.insert(callee);
    }
  }
  return {callers.begin() + 1, callers.end()};
}

std::vector<const llvm::Function*> chooseCallees(const PreparedModule& prepared,
                                                 const llvm::Function& root, bool isPromoted) {
  const auto choose = [&](bool mayBeEdited) {
    size_t spent = 0;
    return findCallees(root, [&](const llvm::Function& callee) {
      const size_t size = callee.getInstructionCount();
      const bool fits = size <= largestCallee && spent + size <= calleeBudget &&
                        (prepared.isLazy(callee) || callee.hasAvailableExternallyLinkage()) &&
                        !callee.isInterposable() && (mayBeEdited || isOfTheSystem(callee)) &&
                        (isPromoted || !callee.hasFnAttribute(llvm::Attribute::NoInline)) &&
                        llvm::none_of(callee, std::mem_fn(&llvm::BasicBlock::hasAddressTaken)) &&
                        llvm::none_of(llvm::instructions(callee), dependsOnItsFrame);
      spent += fits ? size : 0;
      return fits;
    });
  };
  std::vector<const llvm::Function*> callees = choose(/*mayBeEdited=*/true);
  // A loop that is under way must reach the new code of what it calls.
  if (prepared.isWatched &&
      (ir::hasLoop(root) || llvm::any_of(llvm::make_pointee_range(callees), ir::hasLoop)))
    return choose(/*mayBeEdited=*/false);
  return callees;
}

} // namespace cairn::jit
