#include "jit/traits.h"

#include "jit/callees.h"
#include "jit/laziness.h"
#include "jit/naming.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/StructuralHash.h>

#include <map>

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
    } else if (const auto* bounds = llvm::dyn_cast<llvm::DISubrange>(element)) {
      if (const auto* count = llvm::dyn_cast_if_present<llvm::ConstantInt*>(bounds->getCount()))
        hasher.add(count->getZExtValue());
    }
  }
}

void surveyComposite(const llvm::DICompositeType& type, const std::string& name,
                     std::vector<Trait>& traits) {
  if (type.isForwardDecl() || type.getTag() == DW_TAG_array_type)
    return;
  Hasher hasher("layout");
  hashMembers(hasher, type, 0);
  traits.push_back(
      {.subject = "the layout of " + name, .value = hasher.finish(), .isLayout = true});
  for (const llvm::DINode* element : type.getElements())
    if (const auto* constant = llvm::dyn_cast<llvm::DIEnumerator>(element))
      traits.push_back({"the value of " + name + "::" + constant->getName().str(),
                        Hasher("value").add(constant->getValue().getRawData()[0]).finish()});
}

Digest codeOf(const llvm::Function& function) {
  return Hasher("code").add(llvm::StructuralHash(function, /*DetailedHash=*/true)).finish();
}

void surveyFunction(const llvm::Function& function, const llvm::DISubprogram& described,
                    std::vector<Trait>& traits) {
  const auto* closure = llvm::dyn_cast_or_null<llvm::DICompositeType>(described.getScope());
  if (closure && closure->getName().empty() && described.getName().starts_with("operator()"))
    traits.push_back({"the order of the lambdas in " +
                          (closure->getScope() ? qualifiedName(*closure->getScope()) : "the file"),
                      codeOf(function), function.getName().str()});
  Hasher hasher("signature");
  hashType(hasher, described.getType(), 0);
  traits.push_back({"the signature of " + qualifiedName(described), hasher.finish()});
}

/// Statics of one name are told apart by their order.
void surveyStatics(const llvm::Module& module, std::vector<Trait>& traits) {
  std::map<std::string, uint64_t> counts;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> described;
    variable.getDebugInfo(described);
    const llvm::DIGlobalVariable* source =
        described.empty() ? nullptr : described.front()->getVariable();
    const auto* scope =
        source ? llvm::dyn_cast_or_null<llvm::DILocalScope>(source->getScope()) : nullptr;
    if (scope != nullptr && !variable.isConstant())
      ++counts[qualifiedName(*scope->getSubprogram()) + "::" + source->getName().str()];
  }
  for (const auto& [name, count] : counts)
    traits.push_back({"the number of statics named " + name, Hasher("count").add(count).finish()});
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
    if (described != nullptr && !function.isDeclaration() && !described->isArtificial())
      surveyFunction(function, *described, traits);
  }
  surveyStatics(module, traits);
  return traits;
}

std::vector<Trait> surveyStart(const llvm::Module& module, StringRef source) {
  llvm::DenseSet<const llvm::Value*> constructors;
  if (const llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors"))
    for (const llvm::Use& entry : list->getInitializer()->operands())
      constructors.insert(llvm::cast<llvm::Constant>(entry)->getAggregateElement(1));

  std::vector<Trait> traits;
  Hasher all("start");
  for (const llvm::Function& function : module) {
    const bool initializes = function.getSection() == startupSection;
    if (function.getName() == "main" && !function.isDeclaration())
      traits.push_back({"main", codeOf(function)});
    if (function.isDeclaration() || !(initializes || constructors.contains(&function)))
      continue;
    Hasher hasher("initializer");
    hasher.add(codeOf(function));
    for (const llvm::Function* callee : findCallees(function, [](const auto&) { return true; }))
      hasher.add(codeOf(*callee));
    const Digest code = hasher.finish();
    all.add(code);
    // This one only gives a better reason.
    if (const auto global = initializes ? lastGlobalOf(function) : std::nullopt)
      traits.push_back({"the initial value of " + *global, code});
  }
  traits.push_back({("the code that " + source + " runs before main").str(), all.finish()});
  return traits;
}

} // namespace cairn::jit
