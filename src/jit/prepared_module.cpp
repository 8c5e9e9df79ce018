#include "jit/prepared_module.h"

#include "jit/compiler.h"
#include "jit/laziness.h"
#include "jit/library_calls.h"
#include "jit/naming.h"
#include "jit/traits.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

namespace cairn::jit {
namespace {

bool needsLowering(const llvm::Function& function) {
  return function.isPresplitCoroutine() || function.getName().starts_with("llvm.coro.") ||
         (!function.isDeclaration() && function.hasFnAttribute(llvm::Attribute::AlwaysInline));
}

/// Its helpers would have to come from a static library, which the image may not have taken.
void dropOutlineAtomics(llvm::Function& function) {
  constexpr StringRef attribute = "target-features", feature = "+outline-atomics";
  std::string features = function.getFnAttribute(attribute).getValueAsString().str();
  if (const size_t at = features.find(feature); at != std::string::npos) {
    features[at] = '-';
    function.addFnAttr(attribute, features);
  }
}

llvm::Function* makeAccessor(llvm::GlobalValue& variable) {
  llvm::Module& module = *variable.getParent();
  auto* accessor = llvm::Function::Create(llvm::FunctionType::get(variable.getType(), false),
                                          llvm::GlobalValue::LinkOnceODRLinkage,
                                          variable.getName() + accessorSuffix, module);
  accessor->setVisibility(llvm::GlobalValue::HiddenVisibility);
  accessor->setComdat(module.getOrInsertComdat(accessor->getName()));
  accessor->setDoesNotThrow();
  accessor->setDoesNotAccessMemory();
  accessor->setWillReturn();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", accessor));
  builder.CreateRet(builder.CreateThreadLocalAddress(&variable));
  return accessor;
}

/// Only the linker and the loader know where thread-local variables are, so bodies ask the image.
void routeThreadLocals(PreparedModule& prepared) {
  std::vector<llvm::GlobalValue*> variables;
  for (llvm::GlobalValue& global : prepared.ir.module->global_values())
    if (global.isThreadLocal())
      variables.push_back(&global);
  for (llvm::GlobalValue* variable : variables) {
    llvm::convertUsersOfConstantsToInstructions(variable);
    llvm::Function* accessor = nullptr;
    for (llvm::Use* use : llvm::to_vector(llvm::make_pointer_range(variable->uses()))) {
      auto* user = llvm::dyn_cast<llvm::Instruction>(use->getUser());
      if (user == nullptr || !prepared.lazy.contains(user->getFunction()))
        continue;
      if (accessor == nullptr)
        accessor = makeAccessor(*variable);
      const auto* choice = llvm::dyn_cast<llvm::PHINode>(user);
      llvm::IRBuilder<> builder(choice ? choice->getIncomingBlock(*use)->getTerminator() : user);
      llvm::Value* address = builder.CreateCall(accessor);
      const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
      if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::threadlocal_address) {
        user->replaceAllUsesWith(address);
        user->eraseFromParent();
      } else {
        use->set(address);
      }
    }
  }
}

} // namespace

Expected<OwnedModule> parseBitcode(StringRef bitcode) {
  OwnedModule owned{std::make_unique<llvm::LLVMContext>()};
  CAIRN_ASSIGN(owned.module, llvm::parseBitcodeFile({bitcode, "cairn"}, *owned.context));
  return owned;
}

Expected<std::optional<PreparedModule>> prepare(StringRef bitcode, const Plan::Source& source,
                                                bool isWatched, Compiler& compiler) {
  PreparedModule prepared{.tag = source.tag(), .isWatched = isWatched};
  CAIRN_ASSIGN(prepared.ir, parseBitcode(bitcode));
  llvm::Module& module = *prepared.ir.module;
  if (isTiedByAssembly(module))
    return std::nullopt;
  if (llvm::any_of(module, needsLowering)) {
    CAIRN_TRY(compiler.optimize(module, Level::O0));
  }
  if (isWatched)
    prepared.traits = surveyTypes(module);
  if (source.form == Form::SurveyedBitcode)
    llvm::stripNonLineTableDebugInfo(module);
  // A unit's bitcode lists each kind that its context knows, and passes add these by asking.
  for (const StringRef kind : {"heapallocsite", "srcloc", "stack-protector",
                               "structurizecfg.uniform", "thinlto_src_file", "thinlto_src_module"})
    module.getMDKindID(kind);
  // The numbers in their names depend on the rest of the file.
  for (llvm::StructType* type : module.getIdentifiedStructTypes())
    type->setName("");

  protectOwnLibraryFunctions(module);
  findLazyFunctions(prepared);
  giveLastingNames(prepared);
  if (isWatched)
    llvm::append_range(prepared.traits, surveyStart(module, source.name));
  routeThreadLocals(prepared);
  declareImpliedCalls(prepared);
  for (llvm::Function& function : module) {
    if (prepared.isLazy(function))
      function.setSection("");
    dropOutlineAtomics(function);
  }
  return prepared;
}

} // namespace cairn::jit
