#include "fragments/fingerprint.h"

#include "fragments/ir_writer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace cairn::fragments {
namespace {

using llvm::dyn_cast;

/// All that ModuleCopier::copyProperties copies.
void spellDeclaration(IrWriter& out, const Symbol& symbol) {
  const llvm::GlobalValue& global = *symbol.global;
  out.text(symbol.name);
  out.type(global.getValueType());
  out.type(global.getType());
  out.text(global.getPartition());
  for (const unsigned part : std::initializer_list<unsigned>{
           global.getValueID(), global.getLinkage(), global.getVisibility(),
           static_cast<unsigned>(global.getUnnamedAddr()), global.getThreadLocalMode(),
           global.getDLLStorageClass(), global.isDSOLocal(), global.hasSanitizerMetadata(),
           symbol.isConstant, symbol.shadowsBuiltin})
    out.number(part);
  if (const auto* function = dyn_cast<llvm::Function>(&global)) {
    out.number(llvm::encode(function->getAlign()));
    out.number(function->getCallingConv());
    out.attributes(function->getAttributes());
  } else if (const auto* variable = dyn_cast<llvm::GlobalVariable>(&global)) {
    out.number(llvm::encode(variable->getAlign()));
    out.number(static_cast<int>(variable->isExternallyInitialized()));
    out.number(variable->getCodeModelRaw());
    out.attributes(variable->getAttributesAsList(llvm::AttributeList::FunctionIndex));
  }
  if (const auto* object = dyn_cast<llvm::GlobalObject>(&global)) {
    out.text(object->getSection());
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>, 2> attached;
    object->getAllMetadata(attached);
    for (const auto [kind, node] : attached)
      out.attachment(kind, *node);
  }
}

void spellDefinition(IrWriter& out, const Symbol& symbol, LooseTest isLoose) {
  out.digest(symbol.declaration);
  out.number(static_cast<int>(symbol.isRetained));
  const llvm::Comdat* comdat = symbol.global->getComdat();
  out.number(comdat == nullptr ? 0 : comdat->getSelectionKind() + 1);
  if (comdat != nullptr)
    out.text(comdat->getName());
  if (const auto* function = dyn_cast<llvm::Function>(symbol.global))
    out.body(*function, isLoose);
  else
    out.value(symbol.global->getOperand(0)); // The initialiser, aliasee or resolver.
  for (const Symbol* companion : symbol.companions)
    spellDefinition(out, *companion, isLoose);
}

} // namespace

Error takeFingerprints(SymbolTable& symbols, LooseTest isLoose) {
  IrWriter out(symbols);
  for (Symbol& symbol : symbols.all()) {
    spellDeclaration(out, symbol);
    CAIRN_ASSIGN(const Definition spelled, out.finish());
    symbol.declaration = spelled.digest;
  }
  for (Symbol& symbol : symbols.all()) {
    if (symbol.global->isDeclaration() || symbol.owner != nullptr)
      continue;
    spellDefinition(out, symbol, isLoose);
    CAIRN_ASSIGN(symbol.definition, out.finish());
  }
  return Error::success();
}

Expected<Digest> fingerprintSettings(const llvm::Module& module, const SymbolTable& symbols) {
  IrWriter out(symbols);
  out.text(module.getTargetTriple().str());
  out.text(module.getDataLayoutStr());
  out.text(llvm::join(symbols.takenNames(), " "));
  out.number(static_cast<int>(module.debug_compile_units().empty()));
  if (const llvm::NamedMDNode* flags = module.getModuleFlagsMetadata())
    for (const llvm::MDNode* flag : flags->operands())
      out.metadata(flag);
  CAIRN_ASSIGN(const Definition spelled, out.finish());
  return spelled.digest;
}

} // namespace cairn::fragments
