// Follows EmitAssemblyHelper in clang's BackendUtil.cpp, which makes a new target machine for every
// module. That alone would cost more than compiling most functions.
#include "fragments/backend.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Target/TargetMachine.h>

namespace cairn::fragments {
namespace {

bool isAboutCopies(const llvm::Any& unit) {
  if (const auto* const* function = llvm::any_cast<const llvm::Function*>(&unit))
    return (*function)->hasAvailableExternallyLinkage();
  const auto* const* group = llvm::any_cast<const llvm::LazyCallGraph::SCC*>(&unit);
  return group != nullptr && llvm::all_of(**group, [](const llvm::LazyCallGraph::Node& node) {
           return node.getFunction().hasAvailableExternallyLinkage();
         });
}

/// LLVM's own options that units need, with their values for units and by default.
struct Option {
  StringRef name;
  StringRef forUnits;
  StringRef usual;
};
constexpr auto unitOptions = std::to_array<Option>({
    // DW_OP_convert names a DIE by its offset, which a fragment cannot know. Without it LLVM spells
    // the same conversions with masks and shifts.
    {"dwarf-op-convert", "Disable", "Default"},
    // The inliner reads a callee's "function-inline-threshold" only if it has not given up before.
    {"inline-cost-full", "true", "false"},
});

void setOptions(StringRef Option::* value) {
  for (const Option& each : unitOptions)
    if (llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(each.name))
      option->addOccurrence(0, each.name, each.*value);
}

bool hasAssembly(const llvm::Module& module) {
  for (const llvm::Function& function : module)
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
          call && call->isInlineAsm())
        return true;
  return false;
}

struct CodeGenerator {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out{object};
  llvm::legacy::PassManager passes;
};

Expected<std::unique_ptr<CodeGenerator>> makeCodeGenerator(const Toolchain& toolchain) {
  llvm::TargetMachine& machine = toolchain.machine;
  const llvm::TargetOptions& options = machine.Options;
  auto generator = std::make_unique<CodeGenerator>();
  llvm::legacy::PassManager& passes = generator->passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes.add(new llvm::TargetLibraryInfoWrapperPass(toolchain.library));
  passes.add(new llvm::RuntimeLibraryInfoWrapper(machine.getTargetTriple(), options.ExceptionModel,
                                                 options.FloatABIType, options.EABIVersion,
                                                 options.MCOptions.ABIName, options.VecLib));
  if (machine.addPassesToEmitFile(passes, generator->out, nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return makeError("the target cannot write objects");
  return generator;
}

} // namespace

struct Backend::State {
  Toolchain toolchain;
  /// The pieces are read back, so only the whole object is compressed.
  llvm::SaveAndRestore<llvm::DebugCompressionType> compression{
      toolchain.machine.Options.MCOptions.CompressDebugSections, llvm::DebugCompressionType::None};
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager groups;
  llvm::ModuleAnalysisManager modules;
  std::shared_ptr<bool> isInUse = std::make_shared<bool>(true);
  /// Building one takes as long as compiling a small function, and LLVM resets them after a module
  /// (`llc -compile-twice`). Two things stay with the AsmPrinter: whether that module had unwind
  /// tables, so there is one for each answer; and its count for `%=`, so assembly code gets its
  /// own.
  std::array<std::unique_ptr<CodeGenerator>, 2> generators;
  void run(llvm::ModulePassManager passes, llvm::Module& module) {
    passes.run(module, modules);
    loops.clear();
    functions.clear();
    groups.clear();
    modules.clear();
  }
};

Backend::Backend(const Toolchain& toolchain) : state_(std::make_unique<State>(toolchain)) {
  llvm::PassBuilder& builder = toolchain.passes;
  state_->functions.registerPass([&] { return llvm::TargetLibraryAnalysis(toolchain.library); });
  builder.registerModuleAnalyses(state_->modules);
  builder.registerCGSCCAnalyses(state_->groups);
  builder.registerFunctionAnalyses(state_->functions);
  builder.registerLoopAnalyses(state_->loops);
  builder.crossRegisterProxies(state_->loops, state_->functions, state_->groups, state_->modules);
  // A callback cannot be taken back, and clang goes on to use the same builder.
  builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
      [isInUse = state_->isInUse](StringRef, const llvm::Any& unit) {
        return !*isInUse || !isAboutCopies(unit);
      });
  setOptions(&Option::forUnits);
}

Backend::~Backend() {
  *state_->isInUse = false;
  setOptions(&Option::usual);
}

void Backend::simplify(llvm::Module& module) {
  const Toolchain& toolchain = state_->toolchain;
  llvm::ModulePassManager passes;
  toolchain.passes.invokePipelineStartEPCallbacks(passes, toolchain.level);
  passes.addPass(toolchain.passes.buildModuleSimplificationPipeline(
      toolchain.level, llvm::ThinOrFullLTOPhase::None));
  state_->run(std::move(passes), module);
}

void Backend::optimize(llvm::Module& module) {
  const Toolchain& toolchain = state_->toolchain;
  state_->run(toolchain.passes.buildPerModuleDefaultPipeline(toolchain.level), module);
}

Expected<std::string> Backend::emitObject(llvm::Module& module) {
  const bool unwinds = llvm::any_of(module, [](const llvm::Function& function) {
    return !function.isDeclarationForLinker() && function.needsUnwindTableEntry();
  });
  std::unique_ptr<CodeGenerator> own;
  std::unique_ptr<CodeGenerator>& generator =
      hasAssembly(module) ? own : state_->generators[unwinds ? 1 : 0];
  if (!generator) {
    CAIRN_ASSIGN(generator, makeCodeGenerator(state_->toolchain));
  }
  generator->object.clear();
  generator->passes.run(module);
  return std::string(generator->object);
}

} // namespace cairn::fragments
