#include "jit/library_calls.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cairn::jit {
namespace {

/// Their intrinsics have the same names.
constexpr auto mathFunctions = std::to_array<StringRef>(
    {"ceil",    "cos",   "exp",       "exp2", "floor",  "fma",       "llrint",
     "llround", "log",   "log10",     "log2", "lround", "nearbyint", "pow",
     "rint",    "round", "roundeven", "sin",  "tan",    "trunc"});

StringRef mathFunctionOf(const llvm::Instruction& instruction) {
  if (instruction.getOpcode() == llvm::Instruction::FRem)
    return "fmod";
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  const StringRef name =
      call ? llvm::Intrinsic::getBaseName(call->getIntrinsicID()).split('.').second : "";
  return llvm::is_contained(mathFunctions, name) ? name : "";
}

} // namespace

void declareImpliedCalls(PreparedModule& prepared) {
  llvm::Module& module = *prepared.ir.module;
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const StringRef name = mathFunctionOf(instruction);
      const llvm::Type* type = name.empty() ? nullptr : instruction.getOperand(0)->getType();
      if (type == nullptr || !(type->isFloatTy() || type->isDoubleTy() || type->isX86_FP80Ty()))
        continue;
      const char* suffix = type->isFloatTy() ? "f" : type->isDoubleTy() ? "" : "l";
      prepared.implied.insert(
          module
              .getOrInsertFunction(name.str() + suffix, llvm::Type::getVoidTy(module.getContext()))
              .getCallee());
    }
  }
}

void protectOwnLibraryFunctions(llvm::Module& module) {
  const llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  for (llvm::Function& function : module)
    if (llvm::LibFunc known{};
        !function.isDeclarationForLinker() && library.getLibFunc(function.getName(), known))
      function.addFnAttr("no-builtins");
}

} // namespace cairn::jit
