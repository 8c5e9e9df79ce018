#include "fragments/symbols.h"

#include "ir/names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

namespace cairn::fragments {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

/// A local's name without the number that keeps it apart, which any new string above it shifts. A
/// literal is named after its contents.
std::string stemOf(const llvm::GlobalValue& global) {
  const auto* variable = dyn_cast<llvm::GlobalVariable>(&global);
  if (variable != nullptr && variable->hasPrivateLinkage() && variable->isConstant()) {
    if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(variable->getInitializer()))
      return ".str." + llvm::utohexstr(checksum(data->getRawDataValues())) + "x";
    if (variable->getInitializer()->isNullValue())
      return ".zero";
  }
  return global.hasName() ? ir::withoutNumber(global.getName()).str() : "__unnamed";
}

/// As GlobalOpt would find in the whole module.
bool isNeverWritten(const llvm::GlobalVariable& variable) {
  llvm::GlobalStatus status;
  return variable.hasLocalLinkage() && !variable.isExternallyInitialized() &&
         !variable.hasSection() && !variable.isThreadLocal() &&
         !llvm::GlobalStatus::analyzeGlobal(&variable, status) &&
         status.StoredType == llvm::GlobalStatus::NotStored &&
         status.Ordering == llvm::AtomicOrdering::NotAtomic;
}

bool staysInModule(const llvm::GlobalValue& global) {
  return !llvm::GlobalValue::isInterposableLinkage(global.getLinkage()) &&
         (global.isDSOLocal() || global.isImplicitDSOLocal());
}

/// Adds the globals and the functions that hold a constant, directly or inside others.
void findHolders(llvm::Constant& constant, llvm::SmallVectorImpl<llvm::GlobalValue*>& holders) {
  for (llvm::User* user : constant.users()) {
    if (auto* instruction = dyn_cast<llvm::Instruction>(user))
      holders.push_back(instruction->getFunction());
    else if (auto* global = dyn_cast<llvm::GlobalValue>(user))
      holders.push_back(global);
    else
      findHolders(*cast<llvm::Constant>(user), holders);
  }
}

/// The function behind a chain of aliases and ifuncs, if it is one.
llvm::Function* functionBehind(llvm::Constant& value) {
  if (isa<llvm::GlobalAlias, llvm::GlobalIFunc>(value))
    return functionBehind(*cast<llvm::Constant>(value.getOperand(0)));
  return dyn_cast<llvm::Function>(&value);
}

} // namespace

FunctionId idOf(StringRef name) {
  return FunctionId{checksum(name) >> 1}; // DenseMap reserves the largest numbers.
}

FunctionId Symbol::id() const { return idOf(name); }
bool Symbol::isFunction() const { return isa<llvm::Function>(global); }
bool Symbol::isEmittable() const { return !global->isDeclarationForLinker(); }

void SymbolTable::giveNames(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalValue*> used;
  llvm::collectUsedGlobalVariables(module, used, /*CompilerUsed=*/false);
  for (const llvm::GlobalValue* global : used)
    (*this)[*global].isRetained = true;
  // Assembly code may name these.
  llvm::collectUsedGlobalVariables(module, used, /*CompilerUsed=*/true);
  const llvm::SmallPtrSet<llvm::GlobalValue*, 8> pinned(used.begin(), used.end());

  for (Symbol& symbol : all_) {
    const llvm::GlobalValue& global = *symbol.global;
    if (!global.hasLocalLinkage() || (global.hasName() && pinned.contains(symbol.global))) {
      symbol.name = llvm::GlobalValue::dropLLVMManglingEscape(global.getName());
      byName_.try_emplace(symbol.name, &symbol);
    }
  }
  llvm::StringMap<unsigned> counts;
  for (Symbol& symbol : all_) {
    if (!symbol.name.empty())
      continue;
    const std::string stem =
        llvm::GlobalValue::dropLLVMManglingEscape(stemOf(*symbol.global)).str();
    for (symbol.name = stem; !byName_.try_emplace(symbol.name, &symbol).second;)
      symbol.name = stem + "." + std::to_string(++counts[stem]);
  }
}

Error SymbolTable::findOwners() {
  const auto adopt = [&](llvm::Function& function, Symbol& companion) {
    companion.owner = &(*this)[function];
    companion.owner->companions.push_back(&companion);
  };
  llvm::DenseMap<llvm::GlobalValue*, llvm::Function*> tables;
  for (Symbol& symbol : all_) {
    auto* function = dyn_cast<llvm::Function>(symbol.global);
    if (function == nullptr)
      continue;
    llvm::SmallVector<llvm::GlobalValue*> holders;
    for (llvm::BasicBlock& block : *function)
      if (block.hasAddressTaken())
        findHolders(*llvm::BlockAddress::lookup(&block), holders);
    for (llvm::GlobalValue* holder : holders)
      if (holder != function && (!isa<llvm::GlobalVariable>(holder) ||
                                 tables.try_emplace(holder, function).first->second != function))
        return makeError(holder->getName() + " has a label of " + function->getName());
  }
  for (Symbol& symbol : all_) {
    if (llvm::Function* function = tables.lookup(symbol.global)) {
      adopt(*function, symbol);
    } else if (isa<llvm::GlobalAlias, llvm::GlobalIFunc>(symbol.global)) {
      llvm::GlobalObject* object = symbol.global->getAliaseeObject();
      if (llvm::Function* function = functionBehind(*symbol.global))
        adopt(*function, symbol);
      else if (!llvm::isa_and_nonnull<llvm::GlobalVariable>(object) || tables.contains(object))
        return makeError("the alias " + symbol.name);
    }
  }
  return Error::success();
}

void SymbolTable::findBuiltins(llvm::TargetLibraryInfoImpl& library) {
  for (Symbol& symbol : all_) {
    llvm::LibFunc builtin{}, byType{};
    if (!library.getLibFunc(symbol.name, builtin))
      continue;
    symbol.shadowsBuiltin = symbol.isEmittable();
    const auto* function = dyn_cast<llvm::Function>(symbol.global);
    if (function == nullptr || function->hasLocalLinkage() ||
        !library.getLibFunc(*function, byType)) {
      library.setUnavailable(builtin);
      takenNames_.push_back(symbol.name);
    }
  }
  llvm::sort(takenNames_);
}

Error SymbolTable::read(llvm::Module& module, llvm::TargetLibraryInfoImpl& library) {
  for (llvm::GlobalValue& global : module.global_values())
    byGlobal_[&global] = &all_.emplace_back(&global);
  giveNames(module);
  for (Symbol& symbol : all_) {
    if (find(symbol.name) != &symbol || !byId_.try_emplace(uint64_t(symbol.id()), &symbol).second)
      return makeError("two symbols are called " + symbol.name);
    if (const auto* variable = dyn_cast<llvm::GlobalVariable>(symbol.global)) {
      symbol.isConstant = variable->isConstant() || isNeverWritten(*variable);
    } else if (auto* alias = dyn_cast<llvm::GlobalAlias>(symbol.global)) {
      const auto* object = dyn_cast<llvm::GlobalObject>(alias->getAliasee());
      if (object != nullptr && !isa<llvm::GlobalIFunc>(object) && staysInModule(*alias) &&
          staysInModule(*object))
        symbol.target = &(*this)[*object];
    }
  }
  findBuiltins(library);
  return findOwners();
}

} // namespace cairn::fragments
