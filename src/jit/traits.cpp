#include "jit/traits.h"

#include "jit/laziness.h"
#include "jit/naming.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/StructuralHash.h>

namespace cairn::jit {
namespace {

using namespace llvm::dwarf;

/// Unnamed types can lead back to themselves.
constexpr unsigned maxDepth = 12;

std::string qualifiedName(const llvm::DIScope& scope) {
  std::string name = scope.getName().empty() ? "(unnamed)" : scope.getName().str();
  const llvm::DIScope* outer = scope.getScope();
  while (outer != nullptr && llvm::isa<llvm::DILexicalBlockBase>(outer))
    outer = outer->getScope();
  if (outer == nullptr || llvm::isa<llvm::DIFile, llvm::DICompileUnit>(outer))
    return name;
  return qualifiedName(*outer) + "::" + name;
}

void hashMembers(Hasher& hasher, const llvm::DICompositeType& type, unsigned depth);

/// A named structure counts by its name alone, since it has a trait of its own.
void hashType(Hasher& hasher, const llvm::DIType* type, unsigned depth) {
  if (type == nullptr || depth == maxDepth)
    return;
  if (const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(type)) {
    if (!llvm::is_contained(
            {DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_restrict_type},
            type->getTag()))
      hasher.add(type->getTag());
    return hashType(hasher, derived->getBaseType(), depth);
  }
  hasher.add(type->getName());
  if (const auto* function = llvm::dyn_cast<llvm::DISubroutineType>(type))
    for (const llvm::DIType* part : function->getTypeArray())
      hashType(hasher.add(","), part, depth + 1);
  if (const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type);
      composite && type->getName().empty())
    hashMembers(hasher, *composite, depth + 1);
}

void hashMembers(Hasher& hasher, const llvm::DICompositeType& type, unsigned depth) {
  hashType(hasher.add(type.getSizeInBits()), type.getBaseType(), depth);
  for (const llvm::DINode* element : type.getElements()) {
    if (const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(element);
        member && !member->isStaticMember()) {
      hasher.add(member->getName()).add(member->getOffsetInBits()).add(member->getSizeInBits());
      hashType(hasher, member->getBaseType(), depth);
    } else if (const auto* method = llvm::dyn_cast<llvm::DISubprogram>(element);
               method && method->getVirtuality() != DW_VIRTUALITY_none) {
      hasher.add(method->getName()).add(method->getVirtualIndex());
    }
  }
}

void surveyComposite(const llvm::DICompositeType& type, const std::string& name,
                     std::vector<Trait>& traits) {
  if (type.isForwardDecl() || type.getTag() == DW_TAG_array_type)
    return;
  Hasher hasher("layout");
  hashMembers(hasher, type, 0);
  traits.push_back({"the layout of " + name, hasher.finish()});
  for (const llvm::DINode* element : type.getElements())
    if (const auto* constant = llvm::dyn_cast<llvm::DIEnumerator>(element))
      traits.push_back({"the value of " + name + "::" + constant->getName().str(),
                        Hasher("value").add(constant->getValue().getRawData()[0]).finish()});
}

/// The last variable that it mentions is the one that an initialiser sets, as a rule.
std::optional<std::string> lastGlobalOf(const llvm::Function& function) {
  std::optional<std::string> name;
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    for (const llvm::Value* operand : instruction.operands())
      if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(operand);
          variable && variable->hasInitializer() && !variable->isConstant())
        name = displayName(variable->getName());
  return name;
}

} // namespace

std::vector<Trait> surveyTypes(const llvm::Module& module) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  llvm::DenseMap<const llvm::DIType*, const llvm::DIType*> aliases;
  for (const llvm::DIType* type : finder.types())
    if (type->getTag() == DW_TAG_typedef)
      aliases.try_emplace(llvm::cast<llvm::DIDerivedType>(type)->getBaseType(), type);

  std::vector<Trait> traits;
  for (const llvm::DIType* type : finder.types()) {
    if (const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type)) {
      const llvm::DIType* named = type->getName().empty() ? aliases.lookup_or(type, type) : type;
      surveyComposite(*composite, qualifiedName(*named), traits);
    }
  }
  for (const llvm::Function& function : module) {
    const llvm::DISubprogram* described = function.getSubprogram();
    if (described == nullptr || function.isDeclaration() || described->isArtificial())
      continue;
    Hasher hasher("signature");
    hashType(hasher, described->getType(), 0);
    traits.push_back({"the signature of " + qualifiedName(*described), hasher.finish()});
  }
  return traits;
}

std::vector<Trait> surveyStart(const llvm::Module& module, StringRef source) {
  llvm::DenseSet<const llvm::Value*> constructors;
  if (const llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors"))
    for (const llvm::Use& entry : list->getInitializer()->operands())
      constructors.insert(llvm::cast<llvm::Constant>(entry)->getAggregateElement(1));

  std::vector<Trait> traits;
  for (const llvm::Function& function : module) {
    std::string subject;
    if (function.isDeclaration())
      continue;
    if (function.getName() == "main" || constructors.contains(&function))
      subject = displayName(function.getName());
    else if (function.getSection() == startupSection)
      subject = "the initial value of " + lastGlobalOf(function).value_or("a global");
    else
      continue;
    if (subject.starts_with("_GLOBAL__") || subject.starts_with("__cxx_"))
      subject = ("the initialisation of " + source + "'s globals").str();
    traits.push_back({subject, Hasher("code").add(llvm::StructuralHash(function, true)).finish()});
  }
  return traits;
}

} // namespace cairn::jit
