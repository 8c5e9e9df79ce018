#include "jit/laziness.h"

#include "ir/assembly.h"
#include "jit/stubs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cairn::jit {
namespace {

/// Directives, labels and symbols reach beyond one body.
bool reachesOut(const llvm::Instruction& call, StringRef assembly) {
  const llvm::Module& module = *call.getModule();
  return assembly.contains('.') || assembly.contains('@') ||
         assembly.count(':') > assembly.count("${") ||
         llvm::any_of(ir::wordsOf(assembly),
                      [&](StringRef word) { return module.getNamedValue(word) != nullptr; }) ||
         llvm::any_of(call.operands(), [](const llvm::Use& operand) {
           return llvm::isa<llvm::GlobalValue, llvm::ConstantExpr>(operand);
         });
}

/// Follows the addresses of a function's labels. If one can outlive the call that took it, it could
/// lead one body into another.
class LabelFlow {
public:
  explicit LabelFlow(const llvm::Function& function) : function_(function) {
    for (const llvm::BasicBlock& block : function)
      if (const llvm::BlockAddress* address = llvm::BlockAddress::lookup(&block))
        holders_.insert(address);
  }

  bool escapes() {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (size_t index = 0; index < holders_.size(); ++index)
      for (const llvm::User* user : holders_[index]->users())
        if (!follow(*user))
          return true;
    return false;
  }

  void addTablesTo(llvm::DenseSet<const llvm::GlobalVariable*>& tables) const {
    for (const llvm::Value* holder : holders_)
      if (const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(holder))
        tables.insert(table);
  }

private:
  bool follow(const llvm::User& user) {
    if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&user);
        global && (!global->hasLocalLinkage() || global->hasSection() || global->isThreadLocal()))
      return false;
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&user);
        instruction && instruction->getFunction() != &function_)
      return false;
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&user))
      return followInto(*store->getPointerOperand());
    if (const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&user))
      return followInto(*copy->getDest());
    if (llvm::isa<llvm::IndirectBrInst, llvm::CmpInst, llvm::LifetimeIntrinsic>(user))
      return true;
    holders_.insert(&user);
    return llvm::isa<llvm::Constant, llvm::LoadInst, llvm::GetElementPtrInst, llvm::PHINode,
                     llvm::SelectInst, llvm::CastInst, llvm::BinaryOperator>(user);
  }

  bool followInto(const llvm::Value& pointer) {
    const llvm::Value* object = llvm::getUnderlyingObject(&pointer);
    holders_.insert(object);
    return llvm::isa<llvm::AllocaInst>(object);
  }

  const llvm::Function& function_;
  llvm::SetVector<const llvm::Value*> holders_;
};

bool suitsStub(const llvm::Function& function) {
  const auto convention = function.getCallingConv();
  const auto needsItsCode = [&](const llvm::User* user) {
    // An alias keeps this definition alive when another file's replaces it.
    return llvm::isa<llvm::GlobalIFunc>(user) ||
           (llvm::isa<llvm::GlobalAlias>(user) && function.isInterposable());
  };
  return (convention == llvm::CallingConv::C || convention == llvm::CallingConv::Fast) &&
         !function.hasFnAttribute(llvm::Attribute::Naked) &&
         !function.hasFnAttribute("no_caller_saved_registers") &&
         (!function.hasSection() || function.getSection() == startupSection) &&
         function.getAlign().valueOrOne() <= stubAlignment && !function.hasPrefixData() &&
         !function.hasPrologueData() && llvm::none_of(function.users(), needsItsCode);
}

} // namespace

bool isTiedByAssembly(const llvm::Module& module) {
  if (ir::hasTopLevelAssembly(module))
    return true;
  const auto isStatic = [&](StringRef word) {
    const llvm::GlobalValue* global = module.getNamedValue(word);
    return global != nullptr && global->hasLocalLinkage();
  };
  for (const llvm::Function& function : module)
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      if (llvm::any_of(ir::wordsOf(ir::assemblyOf(instruction).value_or("")), isStatic))
        return true;
  return false;
}

void findLazyFunctions(PreparedModule& prepared) {
  const auto isFixing = [](const llvm::Instruction& instruction) {
    const std::optional<StringRef> code = ir::assemblyOf(instruction);
    return code && reachesOut(instruction, *code);
  };
  for (const llvm::Function& function : *prepared.ir.module) {
    if (function.isDeclarationForLinker() || !suitsStub(function) ||
        llvm::any_of(llvm::instructions(function), isFixing))
      continue;
    if (LabelFlow labels(function); !labels.escapes()) {
      labels.addTablesTo(prepared.labelTables);
      prepared.lazy.insert(&function);
    }
  }
}

} // namespace cairn::jit
