#include "ir/code_generator.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>

namespace cairn::ir {

Error addCodeGenerator(llvm::legacy::PassManager& passes, llvm::TargetMachine& machine,
                       const llvm::TargetLibraryInfoImpl& library, llvm::raw_pwrite_stream& out) {
  const llvm::TargetOptions& options = machine.Options;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes.add(new llvm::TargetLibraryInfoWrapperPass(library));
  passes.add(new llvm::RuntimeLibraryInfoWrapper(machine.getTargetTriple(), options.ExceptionModel,
                                                 options.FloatABIType, options.EABIVersion,
                                                 options.MCOptions.ABIName, options.VecLib));
  if (machine.addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile))
    return makeError("the target cannot write objects");
  return Error::success();
}

} // namespace cairn::ir
