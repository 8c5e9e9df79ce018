#include "jit/compiler.h"

#include "fragments/object_emitter.h"
#include "ir/error_collector.h"
#include "ir/passes.h"
#include "jit/prepared_module.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace cairn::jit {
namespace {

void registerTargets() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeAArch64AsmParser();
}

llvm::OptimizationLevel pipelineOf(Level level) {
  using llvm::OptimizationLevel;
  return std::array{OptimizationLevel::O0, OptimizationLevel::O0, OptimizationLevel::O1,
                    OptimizationLevel::O2, OptimizationLevel::O3, OptimizationLevel::Os,
                    OptimizationLevel::Oz}[static_cast<size_t>(level)];
}

} // namespace

struct Compiler::Machine {
  std::unique_ptr<llvm::TargetMachine> target;
  llvm::TargetLibraryInfoImpl library{target->getTargetTriple()};
  fragments::ObjectEmitter emitter{*target, library};
};

Compiler::Compiler() {
  static std::once_flag once;
  std::call_once(once, registerTargets);
}

Compiler::~Compiler() = default;

Expected<Compiler::Machine*> Compiler::machineFor(const llvm::Module& module, Level level) {
  std::unique_ptr<Machine>& machine = machines_[std::max(level, Level::O0)];
  if (machine)
    return machine.get();
  std::string cause;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), cause);
  if (target == nullptr)
    return makeError(cause);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  const auto effort = static_cast<llvm::CodeGenOptLevel>(pipelineOf(level).getSpeedupLevel());
  std::unique_ptr<llvm::TargetMachine> created(target->createTargetMachine(
      module.getTargetTriple(), "", "", options, llvm::Reloc::PIC_, std::nullopt, effort));
  // AArch64's default at O0. It keeps a debug location of the last module, whose context then goes.
  created->setGlobalISel(false);
  machine = std::make_unique<Machine>(std::move(created));
  return machine.get();
}

Error Compiler::optimize(llvm::Module& module, Level level) {
  CAIRN_ASSIGN(const Machine* machine, machineFor(module, level));
  const llvm::OptimizationLevel pipeline = pipelineOf(level);
  llvm::PipelineTuningOptions tuning;
  tuning.LoopUnrolling = tuning.LoopInterleaving = tuning.SLPVectorization =
      pipeline.getSpeedupLevel() > 1;
  tuning.LoopVectorization = tuning.LoopUnrolling && level != Level::Oz;
  ir::Analyses analyses;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation optNone(/*DebugLogging=*/false);
  optNone.registerCallbacks(callbacks);
  llvm::PassBuilder builder(machine->target.get(), tuning, std::nullopt, &callbacks);
  analyses.takeFrom(builder);
  const ir::ErrorCollector errors(module.getContext());
  analyses.run(builder.buildPerModuleDefaultPipeline(pipeline), module);
  return errors.check();
}

Expected<std::string> Compiler::emit(llvm::Module& module, Level level, Sections sections) {
  CAIRN_ASSIGN(Machine * machine, machineFor(module, level));
  llvm::TargetOptions& options = machine->target->Options;
  options.FunctionSections = options.DataSections = sections == Sections::PerSymbol;
  const ir::ErrorCollector errors(module.getContext());
  Expected<std::string> object = machine->emitter.emit(module);
  if (Error error = errors.check()) {
    machines_.clear(); // They are not reset after an error.
    return llvm::joinErrors(std::move(error), object.takeError());
  }
  return object;
}

Expected<std::string> Compiler::compile(llvm::Module& unit, Level level) {
  if (isOptimized(level)) {
    CAIRN_TRY(optimize(unit, level));
  }
  return emit(unit, level, Sections::Few);
}

Expected<std::string> Compiler::compile(StringRef bitcode, Level level) {
  CAIRN_ASSIGN(const OwnedModule unit, parseBitcode(bitcode));
  return compile(*unit.module, level);
}

} // namespace cairn::jit
