#include "jit/naming.h"

#include "ir/names.h"
#include "jit/prepared_module.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>

namespace cairn::jit {
namespace {

constexpr StringRef literalPrefix = "cairn.literal.";

void hashType(Hasher& hasher, const llvm::Type& type) {
  hasher.add(type.getTypeID()).add(type.getNumContainedTypes());
  if (const auto* structure = llvm::dyn_cast<llvm::StructType>(&type))
    hasher.add(structure->isPacked());
  else if (type.isArrayTy())
    hasher.add(type.getArrayNumElements());
  else
    hasher.add(type.getPrimitiveSizeInBits().getKnownMinValue());
  for (const llvm::Type* part : type.subtypes())
    hashType(hasher, *part);
}

void hashNumber(Hasher& hasher, const llvm::APInt& number) {
  for (const uint64_t word : ArrayRef(number.getRawData(), number.getNumWords()))
    hasher.add(word);
}

bool couldBeLiteral(const llvm::GlobalValue& global) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  return variable != nullptr && variable->hasPrivateLinkage() && variable->isConstant() &&
         variable->hasGlobalUnnamedAddr() && !variable->hasSection();
}

void expose(llvm::GlobalValue& global, llvm::GlobalValue::LinkageTypes linkage) {
  global.setLinkage(linkage);
  global.setVisibility(llvm::GlobalValue::HiddenVisibility);
  if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&global))
    object->setComdat(nullptr);
}

void nameLiteral(llvm::GlobalVariable& literal) {
  llvm::Module& module = *literal.getParent();
  Hasher hasher("literal");
  hashConstant(hasher.add(literal.getAlign().valueOrOne().value()), *literal.getInitializer());
  const std::string name = literalPrefix.str() + hasher.finish().hex().substr(0, 32);
  if (llvm::GlobalVariable* twin = module.getNamedGlobal(name)) {
    literal.replaceAllUsesWith(twin);
    literal.eraseFromParent();
    return;
  }
  literal.setName(name);
  literal.eraseMetadata(llvm::LLVMContext::MD_dbg);
  expose(literal, llvm::GlobalValue::WeakODRLinkage);
}

/// Whether every global that it mentions has its last name.
bool isSettled(const llvm::Constant& constant, const llvm::DenseSet<llvm::GlobalValue*>& unnamed) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&constant))
    return !unnamed.contains(global);
  return llvm::all_of(constant.operands(), [&](const llvm::Use& operand) {
    const auto* part = llvm::dyn_cast<llvm::Constant>(operand);
    return part != nullptr && isSettled(*part, unnamed);
  });
}

} // namespace

void giveLastingNames(PreparedModule& prepared) {
  llvm::StringMap<unsigned> occurrences;
  const auto nameStatic = [&](llvm::GlobalValue& global) {
    const std::string base = ir::withoutNumber(global.getName()).str();
    global.setName(base + "." + Twine(occurrences[base]++) + "." + prepared.tag);
    if (!prepared.isLabelTable(global))
      expose(global, llvm::GlobalValue::ExternalLinkage);
  };
  std::vector<llvm::GlobalVariable*> literals;
  for (llvm::GlobalValue& global : prepared.ir.module->global_values()) {
    if (!global.hasLocalLinkage() || isDirective(global))
      continue;
    if (couldBeLiteral(global) && !prepared.isLabelTable(global))
      literals.push_back(llvm::cast<llvm::GlobalVariable>(&global));
    else
      nameStatic(global);
  }

  // A literal's name may depend on those of others.
  llvm::DenseSet<llvm::GlobalValue*> unnamed(literals.begin(), literals.end());
  for (size_t left = 0; std::exchange(left, literals.size()) != literals.size();)
    llvm::erase_if(literals, [&](llvm::GlobalVariable* literal) {
      if (!isSettled(*literal->getInitializer(), unnamed))
        return false;
      unnamed.erase(literal);
      nameLiteral(*literal);
      return true;
    });
  for (llvm::GlobalVariable* literal : literals)
    nameStatic(*literal);
}

bool isLiteral(const llvm::GlobalValue& global) {
  return global.getName().starts_with(literalPrefix);
}

bool isDirective(const llvm::GlobalValue& global) {
  return global.getName().starts_with("llvm.") || global.getSection() == "llvm.metadata";
}

bool isStatic(StringRef name, StringRef tag) { return name.rsplit('.').second == tag; }

void hashConstant(Hasher& hasher, const llvm::Constant& constant) {
  hashType(hasher.add(constant.getValueID()), *constant.getType());
  if (llvm::isa<llvm::GlobalValue>(constant)) {
    hasher.add(constant.getName());
    return;
  }
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant))
    hasher.add(data->getRawDataValues());
  else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    hashNumber(hasher, integer->getValue());
  else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    hashNumber(hasher, real->getValueAPF().bitcastToAPInt());
  else if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant))
    hasher.add(expression->getOpcode());
  if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(&constant))
    hashType(hasher, *element->getSourceElementType());
  for (const llvm::Use& operand : constant.operands()) {
    if (const auto* label = llvm::dyn_cast<llvm::BasicBlock>(operand))
      hasher.add(label->getParent()->getName()).add(label->getNumber());
    else
      hashConstant(hasher, *llvm::cast<llvm::Constant>(operand));
  }
}

std::string displayName(StringRef symbol) {
  // What cairn adds begins with a number or is one of these suffixes.
  symbol.consume_back(bodySuffix);
  symbol.consume_back(accessorSuffix);
  if (const StringRef numbered = symbol.rsplit('.').first; ir::withoutNumber(numbered) != numbered)
    symbol = ir::withoutNumber(numbered);
  return llvm::demangle(symbol);
}

} // namespace cairn::jit
