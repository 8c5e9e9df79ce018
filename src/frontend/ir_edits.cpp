#include "frontend/ir_edits.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cairn {

void emptyModule(llvm::Module& module) {
  const auto detachAll = [](auto&& values) {
    for (auto& value : llvm::make_early_inc_range(values))
      value.removeFromParent();
  };
  detachAll(module.functions());
  detachAll(module.globals());
  detachAll(module.aliases());
  detachAll(module.ifuncs());
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata()))
    node.eraseFromParent();
  module.setModuleInlineAsm("");
}

void renumberLocations(llvm::Module& module, function_ref<uint64_t(uint64_t)> renumber) {
  // Asking for the kind by name would add it to the table that bitcode carries.
  llvm::SmallVector<StringRef, 64> kinds;
  module.getMDKindNames(kinds);
  const unsigned kind = llvm::find(kinds, "srcloc") - kinds.begin();
  if (kind == kinds.size())
    return;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::MDNode* locations = instruction.getMetadata(kind);
      if (locations == nullptr)
        continue;
      llvm::SmallVector<llvm::Metadata*, 4> renumbered;
      for (const llvm::MDOperand& operand : locations->operands()) {
        const auto* raw = llvm::mdconst::extract<llvm::ConstantInt>(operand);
        renumbered.push_back(llvm::ConstantAsMetadata::get(
            llvm::ConstantInt::get(raw->getType(), renumber(raw->getZExtValue()))));
      }
      instruction.setMetadata(kind, llvm::MDNode::get(module.getContext(), renumbered));
    }
  }
}

} // namespace cairn
