// Follows EmitAssemblyHelper in clang's BackendUtil.cpp, which makes a new target machine for every
// module. That alone would cost more than compiling most functions.
#include "fragments/backend.h"

#include "fragments/object_emitter.h"
#include "ir/passes.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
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
    ir::setOption(each.name, each.*value);
}

} // namespace

struct Backend::State {
  Toolchain toolchain;
  /// The pieces are read back, so only the whole object is compressed.
  llvm::SaveAndRestore<llvm::DebugCompressionType> compression{
      toolchain.machine.Options.MCOptions.CompressDebugSections, llvm::DebugCompressionType::None};
  ir::Analyses analyses;
  std::shared_ptr<bool> isInUse = std::make_shared<bool>(true);
  ObjectEmitter emitter{toolchain.machine, toolchain.library};
};

Backend::Backend(const Toolchain& toolchain) : state_(std::make_unique<State>(toolchain)) {
  llvm::PassBuilder& builder = toolchain.passes;
  state_->analyses.functions.registerPass(
      [&] { return llvm::TargetLibraryAnalysis(toolchain.library); });
  state_->analyses.takeFrom(builder);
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
  state_->analyses.run(std::move(passes), module);
}

void Backend::optimize(llvm::Module& module) {
  const Toolchain& toolchain = state_->toolchain;
  state_->analyses.run(toolchain.passes.buildPerModuleDefaultPipeline(toolchain.level), module);
}

Expected<std::string> Backend::emitObject(llvm::Module& module) {
  return state_->emitter.emit(module);
}

} // namespace cairn::fragments
