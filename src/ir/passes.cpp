#include "ir/passes.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace cairn::ir {

void Analyses::takeFrom(llvm::PassBuilder& builder) {
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(groups);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, groups, modules);
}

void Analyses::run(llvm::ModulePassManager passes, llvm::Module& module) {
  const auto forget = [&] {
    loops.clear();
    functions.clear();
    groups.clear();
    modules.clear();
  };
  forget();
  passes.run(module, modules);
  forget();
}

void setOption(StringRef name, StringRef value) {
  if (llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name))
    option->addOccurrence(0, name, value);
}

} // namespace cairn::ir
