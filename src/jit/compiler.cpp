#include "jit/compiler.h"

#include "fragments/object_emitter.h"
#include "jit/prepared_module.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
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

/// Runs `work`, and gives what LLVM found wrong meanwhile. Left alone, it would end the process.
Error collectErrors(llvm::LLVMContext& context, function_ref<void()> work) {
  std::string errors;
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* info, void* text) {
        llvm::raw_string_ostream out(*static_cast<std::string*>(text));
        llvm::DiagnosticPrinterRawOStream printer(out);
        if (info->getSeverity() == llvm::DS_Error)
          info->print(printer);
      },
      &errors);
  work();
  context.setDiagnosticHandlerCallBack(nullptr);
  return errors.empty() ? Error::success() : makeError(StringRef(errors).rtrim());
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
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager groups;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation optNone(/*DebugLogging=*/false);
  optNone.registerCallbacks(callbacks);
  llvm::PassBuilder builder(machine->target.get(), tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(groups);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, groups, modules);
  return collectErrors(module.getContext(), [&] {
    builder.buildPerModuleDefaultPipeline(pipeline).run(module, modules);
  });
}

Expected<std::string> Compiler::emit(llvm::Module& module, Level level, Sections sections) {
  CAIRN_ASSIGN(Machine * machine, machineFor(module, level));
  llvm::TargetOptions& options = machine->target->Options;
  options.FunctionSections = options.DataSections = sections == Sections::PerSymbol;
  std::optional<Expected<std::string>> object;
  if (Error error = collectErrors(module.getContext(),
                                  [&] { object.emplace(machine->emitter.emit(module)); })) {
    machines_.clear(); // They are not reset after an error.
    return llvm::joinErrors(std::move(error), object->takeError());
  }
  return std::move(*object);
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
