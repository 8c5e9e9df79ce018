#include "fragments/module_copier.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace cairn::fragments {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::GlobalValue;
using llvm::isa;

/// No pass may drop what a unit defines, since its users are elsewhere.
GlobalValue::LinkageTypes keptLinkage(const GlobalValue& global) {
  if (global.hasLocalLinkage())
    return GlobalValue::ExternalLinkage;
  if (global.isDiscardableIfUnused())
    return GlobalValue::getWeakLinkage(/*ODR=*/!global.hasLinkOnceAnyLinkage());
  return global.getLinkage();
}

llvm::AttributeList withTypes(llvm::AttributeList list, LiteralTypes& types,
                              llvm::LLVMContext& context) {
  for (const unsigned index : list.indexes())
    for (const llvm::Attribute attribute : list.getAttributes(index))
      if (attribute.isTypeAttribute())
        list = list.replaceAttributeTypeAtIndex(context, index, attribute.getKindAsEnum(),
                                                types.remapType(attribute.getValueAsType()));
  return list;
}

} // namespace

llvm::Type* LiteralTypes::remapType(llvm::Type* type) {
  if (!type->isAggregateType() && !type->isFunctionTy())
    return type;
  if (llvm::Type* known = mapped_.lookup(type))
    return known;
  llvm::SmallVector<llvm::Type*> parts;
  for (llvm::Type* part : type->subtypes())
    parts.push_back(remapType(part));
  llvm::Type* result = type;
  if (type->isArrayTy())
    result = llvm::ArrayType::get(parts.front(), type->getArrayNumElements());
  else if (type->isFunctionTy())
    result = llvm::FunctionType::get(parts.front(), ArrayRef(parts).drop_front(),
                                     type->isFunctionVarArg());
  else if (const auto* record = cast<llvm::StructType>(type); !record->isOpaque())
    result = llvm::StructType::get(type->getContext(), parts, record->isPacked());
  return mapped_[type] = result;
}

ModuleCopier::ModuleCopier(const llvm::Module& source, const SymbolTable& symbols,
                           LiteralTypes& types)
    : source_(source), symbols_(symbols), types_(types),
      module_(std::make_unique<llvm::Module>("", source.getContext())),
      mapper_(map_, llvm::RF_NoModuleLevelChanges, &types, this) {
  module_->setTargetTriple(source.getTargetTriple());
  module_->setDataLayout(source.getDataLayout());
  if (const llvm::NamedMDNode* flags = source.getModuleFlagsMetadata())
    for (const llvm::MDNode* flag : flags->operands())
      module_->getOrInsertModuleFlagsMetadata()->addOperand(const_cast<llvm::MDNode*>(flag));
}

ModuleCopier::~ModuleCopier() = default;

/// Whatever is copied here must be in the key: see spellDeclaration in fingerprint.cpp.
void ModuleCopier::copyProperties(GlobalValue& copy, const GlobalValue& original) {
  auto* function = dyn_cast<llvm::Function>(&copy);
  auto* variable = dyn_cast<llvm::GlobalVariable>(&copy);
  if (const auto* model = dyn_cast<llvm::Function>(&original)) {
    function->setCallingConv(model->getCallingConv());
    function->setAttributes(withTypes(model->getAttributes(), types_, copy.getContext()));
    function->setAlignment(model->getAlign());
    function->setSection(model->getSection());
  } else if (const auto* model = dyn_cast<llvm::GlobalVariable>(&original)) {
    variable->copyAttributesFrom(model);
    variable->setConstant(model->isConstant());
  }
  if (const auto* model = dyn_cast<llvm::GlobalObject>(&original);
      model != nullptr && (function != nullptr || variable != nullptr)) {
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>, 2> attached;
    model->getAllMetadata(attached);
    cast<llvm::GlobalObject>(copy).clearMetadata();
    for (const auto [kind, node] : attached)
      if (kind != llvm::LLVMContext::MD_dbg)
        cast<llvm::GlobalObject>(copy).addMetadata(kind, *node);
  }
  copy.setVisibility(original.getVisibility());
  copy.setThreadLocalMode(original.getThreadLocalMode());
  copy.setDSOLocal(original.isDSOLocal());
  copy.setPartition(original.getPartition());
  // That an address is not compared in one small module says nothing of the next.
  copy.setUnnamedAddr(original.hasGlobalUnnamedAddr() ? GlobalValue::UnnamedAddr::Global
                                                      : GlobalValue::UnnamedAddr::None);
  if (original.getParent() != &source_)
    return;

  const Symbol& symbol = symbols_[original];
  if (original.hasLocalLinkage())
    copy.setVisibility(GlobalValue::HiddenVisibility);
  if (variable != nullptr)
    variable->setConstant(symbol.isConstant);
  // A mere declaration of that name would be taken for the library's, and given its attributes.
  if (function != nullptr && symbol.shadowsBuiltin)
    function->addFnAttr(llvm::Attribute::NoBuiltin);
}

GlobalValue& ModuleCopier::create(const GlobalValue& original, StringRef name, bool isDefinition) {
  const auto linkage = isDefinition                        ? keptLinkage(original)
                       : original.hasExternalWeakLinkage() ? GlobalValue::ExternalWeakLinkage
                                                           : GlobalValue::ExternalLinkage;
  llvm::Type* type = types_.remapType(original.getValueType());
  const unsigned space = original.getAddressSpace();
  GlobalValue* copy = nullptr;
  if (isDefinition && isa<llvm::GlobalAlias>(original))
    copy = llvm::GlobalAlias::create(type, space, linkage, name, module_.get());
  else if (isDefinition && isa<llvm::GlobalIFunc>(original))
    copy = llvm::GlobalIFunc::create(type, space, linkage, name, nullptr, module_.get());
  else if (auto* signature = dyn_cast<llvm::FunctionType>(type))
    copy = llvm::Function::Create(signature, linkage, space, name, module_.get());
  else
    copy = new llvm::GlobalVariable(*module_, type, false, linkage, nullptr, name, nullptr,
                                    GlobalValue::NotThreadLocal, space);
  copyProperties(*copy, original);
  return *copy;
}

GlobalValue& ModuleCopier::declare(const GlobalValue& original, StringRef name) {
  if (GlobalValue* known = module_->getNamedValue(name)) {
    if (!known->hasLocalLinkage())
      return *known;
    known->setName(name + ".local"); // A pass made it, and its name does not matter.
  }
  return create(original, name, /*isDefinition=*/false);
}

GlobalValue& ModuleCopier::copyOf(const Symbol& symbol) {
  return declare(*symbol.global, symbol.name);
}

llvm::Value* ModuleCopier::materialize(llvm::Value* value) {
  const auto* original = dyn_cast<GlobalValue>(value);
  if (original == nullptr)
    return nullptr;
  if (original->getParent() == &source_)
    return &copyOf(*symbols_[*original].target);
  if (isa<llvm::Function, llvm::GlobalVariable>(original) && !original->isDeclaration())
    pending_.push_back(cast<llvm::GlobalObject>(original));
  if (!original->hasLocalLinkage())
    return &declare(*original, original->getName());
  GlobalValue& copy = create(*original, original->getName(), /*isDefinition=*/false);
  copy.setLinkage(original->getLinkage());
  return &copy;
}

void ModuleCopier::fillFunction(llvm::Function& copy, const llvm::Function& original) {
  for (auto [from, to] : llvm::zip_equal(original.args(), copy.args()))
    map_[&from] = &to;
  for (const llvm::BasicBlock& block : original)
    map_[&block] = llvm::CloneBasicBlock(&block, map_, "", &copy, nullptr, /*MapAtoms=*/false);
  if (original.hasPersonalityFn())
    copy.setPersonalityFn(mapper_.mapConstant(*original.getPersonalityFn()));
  copy.setSubprogram(original.getSubprogram());
  // The context finds an assignment's instructions by its id, in whichever module they are.
  llvm::DenseMap<llvm::DIAssignID*, llvm::DIAssignID*> assignments;
  for (llvm::Instruction& instruction : llvm::instructions(copy)) {
    mapper_.remapInstruction(instruction);
    mapper_.remapDbgRecordRange(module_.get(), instruction.getDbgRecordRange());
    llvm::at::remapAssignID(assignments, instruction);
  }
}

void ModuleCopier::fill(GlobalValue& copy, const GlobalValue& original) {
  if (auto* function = dyn_cast<llvm::Function>(&copy))
    return fillFunction(*function, cast<llvm::Function>(original));
  llvm::Constant* value = mapper_.mapConstant(*cast<llvm::Constant>(original.getOperand(0)));
  if (auto* variable = dyn_cast<llvm::GlobalVariable>(&copy))
    variable->setInitializer(value);
  else
    copy.setOperand(0, value);
}

void ModuleCopier::define(ArrayRef<const Symbol*> symbols) {
  for (const Symbol* symbol : symbols) {
    auto* copy = dyn_cast<llvm::GlobalObject>(&create(*symbol->global, symbol->name, true));
    const auto* original = dyn_cast<llvm::GlobalObject>(symbol->global);
    if (copy != nullptr && original->hasComdat()) {
      copy->setComdat(module_->getOrInsertComdat(original->getComdat()->getName()));
      copy->getComdat()->setSelectionKind(original->getComdat()->getSelectionKind());
    }
  }
  for (const Symbol* symbol : symbols)
    fill(copyOf(*symbol), *symbol->global);
}

void ModuleCopier::addInitializer(const Symbol& symbol) {
  GlobalValue& copy = copyOf(symbol);
  if (!copy.isDeclaration())
    return;
  copy.setLinkage(GlobalValue::AvailableExternallyLinkage);
  fill(copy, *symbol.global);
}

void ModuleCopier::addCopy(const llvm::Function& function) {
  // Even as a declaration it has the attributes that were inferred from its body.
  if (GlobalValue& copy = declare(function, function.getName());
      isa<llvm::Function>(copy) && copy.isDeclaration())
    copyProperties(copy, function);
  mapper_.mapValue(function);
  while (!pending_.empty()) {
    const llvm::GlobalObject& original = *pending_.front();
    pending_.pop_front();
    auto& copy = *cast<GlobalValue>(mapper_.mapValue(original));
    if (!copy.isDeclaration() || copy.getValueID() != original.getValueID() ||
        copy.getValueType() != original.getValueType())
      continue;
    copyProperties(copy, original);
    if (!original.hasLocalLinkage())
      copy.setLinkage(GlobalValue::AvailableExternallyLinkage);
    fill(copy, original);
  }
}

} // namespace cairn::fragments
