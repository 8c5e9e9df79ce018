#include "fragments/data_module.h"

#include "fragments/warnings.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace cairn::fragments {
namespace {

using llvm::dyn_cast;

/// An imported entity can name any DIE, and LLVM makes the DIE if there is none.
void addHandles(llvm::DICompileUnit& unit, const DebugSurvey& survey) {
  llvm::LLVMContext& context = unit.getContext();
  llvm::SmallVector<llvm::Metadata*> imports(unit.getImportedEntities().begin(),
                                             unit.getImportedEntities().end());
  for (const auto& [subprogram, use] : survey.subprograms)
    for (llvm::DINode* retained : subprogram->getRetainedNodes())
      if (const auto* local = dyn_cast<llvm::DIImportedEntity>(retained))
        imports.push_back(llvm::DIImportedEntity::get(context, local->getTag(), subprogram,
                                                      local->getEntity(), local->getFile(),
                                                      local->getLine(), local->getName()));
  llvm::SmallVector<llvm::Metadata*> handles;
  for (llvm::DINode* node : survey.wanted) {
    auto* file = dyn_cast<llvm::DIFile>(node);
    handles.push_back(llvm::DIImportedEntity::getDistinct(
        context, llvm::dwarf::DW_TAG_imported_declaration, &unit, file != nullptr ? &unit : node,
        file, file != nullptr ? 1 : 0));
  }
  imports.push_back(llvm::DIImportedEntity::getDistinct(
      context, handlesTag, &unit, &unit, nullptr, 0, "", llvm::MDTuple::get(context, handles)));
  unit.replaceImportedEntities(llvm::MDTuple::get(context, imports));
}

/// Its readers have all folded its value in, but a debugger should still show it.
bool isFoldedStatic(const Symbol& symbol) {
  const auto* variable = dyn_cast<llvm::GlobalVariable>(symbol.global);
  return variable != nullptr && symbol.isConstant && !variable->isConstant() &&
         variable->hasMetadata(llvm::LLVMContext::MD_dbg) &&
         llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(variable->getInitializer());
}

void moveDebugInfo(ModuleCopier& copier, const Symbol& symbol, bool isLive) {
  // A template's argument may be a global.
  if (symbol.global->isUsedByMetadata()) {
    if (isLive)
      llvm::ValueAsMetadata::handleRAUW(symbol.global, &copier.copyOf(symbol));
    else
      llvm::ValueAsMetadata::handleDeletion(symbol.global);
  }
  llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> descriptions;
  if (const auto* variable = dyn_cast<llvm::GlobalVariable>(symbol.global); variable && isLive)
    variable->getDebugInfo(descriptions);
  for (llvm::DIGlobalVariableExpression* description : descriptions)
    llvm::cast<llvm::GlobalVariable>(copier.copyOf(symbol)).addDebugInfo(description);
}

} // namespace

Expected<ElfObject> compileData(llvm::Module& source, const SymbolTable& symbols,
                                const llvm::DenseSet<const Symbol*>& live,
                                const DebugSurvey& survey, Backend& backend, LiteralTypes& types) {
  const auto isKept = [&](const Symbol& symbol) {
    return live.contains(&symbol) || isFoldedStatic(symbol);
  };
  std::vector<const Symbol*> data;
  for (const Symbol& symbol : symbols.all())
    if (isKept(symbol) && symbol.isEmittable() && !symbol.isFunction() && symbol.owner == nullptr)
      data.push_back(&symbol);
  // It is never freed: the source's debug info comes to refer to it.
  auto& copier = *new ModuleCopier(source, symbols, types);
  copier.define(data);
  llvm::Module& module = copier.module();
  module.setSourceFileName(source.getSourceFileName());
  module.setModuleInlineAsm(source.getModuleInlineAsm());
  for (llvm::NamedMDNode& list : source.named_metadata())
    if (&list != source.getModuleFlagsMetadata())
      for (llvm::MDNode* node : list.operands())
        module.getOrInsertNamedMetadata(list.getName())->addOperand(node);
  for (llvm::DICompileUnit* unit : source.debug_compile_units()) {
    for (const Symbol& symbol : symbols.all())
      moveDebugInfo(copier, symbol, isKept(symbol));
    addHandles(*unit, survey);
  }

  Findings findings;
  const DiagnosticCapture capture(source.getContext(), findings);
  CAIRN_ASSIGN(const std::string object, backend.emitObject(module));
  if (findings.obstacle || !findings.warnings.empty())
    return obstacleError(FragmentUse::Diagnostic, "");
  return readElf(object, [](StringRef) { return true; });
}

} // namespace cairn::fragments
