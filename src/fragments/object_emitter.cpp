#include "fragments/object_emitter.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace cairn::fragments {
namespace {

bool hasAssembly(const llvm::Module& module) {
  for (const llvm::Function& function : module)
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call && call->isInlineAsm())
        return true;
  return false;
}

} // namespace

struct ObjectEmitter::CodeGenerator {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out{object};
  llvm::legacy::PassManager passes;
};

ObjectEmitter::ObjectEmitter(llvm::TargetMachine& machine, llvm::TargetLibraryInfoImpl& library)
    : machine_(machine), library_(library) {}

ObjectEmitter::~ObjectEmitter() = default;

Expected<std::unique_ptr<ObjectEmitter::CodeGenerator>> ObjectEmitter::makeCodeGenerator() const {
  const llvm::TargetOptions& options = machine_.Options;
  auto generator = std::make_unique<CodeGenerator>();
  llvm::legacy::PassManager& passes = generator->passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine_.getTargetIRAnalysis()));
  passes.add(new llvm::TargetLibraryInfoWrapperPass(library_));
  passes.add(new llvm::RuntimeLibraryInfoWrapper(machine_.getTargetTriple(), options.ExceptionModel,
                                                 options.FloatABIType, options.EABIVersion,
                                                 options.MCOptions.ABIName, options.VecLib));
  if (machine_.addPassesToEmitFile(passes, generator->out, nullptr,
                                   llvm::CodeGenFileType::ObjectFile))
    return makeError("the target cannot write objects");
  return generator;
}

Expected<std::string> ObjectEmitter::emit(llvm::Module& module) {
  const bool unwinds = llvm::any_of(module, [](const llvm::Function& function) {
    return !function.isDeclarationForLinker() && function.needsUnwindTableEntry();
  });
  std::unique_ptr<CodeGenerator> own;
  std::unique_ptr<CodeGenerator>& generator =
      hasAssembly(module) ? own : generators_[unwinds ? 1 : 0];
  if (!generator) {
    CAIRN_ASSIGN(generator, makeCodeGenerator());
  }
  generator->object.clear();
  generator->passes.run(module);
  return std::string(generator->object);
}

} // namespace cairn::fragments
