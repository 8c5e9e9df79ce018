#include "tune/optimizer.h"

#include "ir/passes.h"
#include "tune/calibration.h"
#include "tune/cold_code.h"
#include "tune/flow.h"
#include "tune/heat.h"
#include "tune/inlining.h"
#include "tune/linkage.h"
#include "tune/outline.h"
#include "tune/session.h"
#include "tune/specializer.h"
#include "tune/splitter.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/Inliner.h>
#include <llvm/Transforms/Instrumentation/PGOInstrumentation.h>

namespace cairn::tune {
namespace {

using namespace llvm;

constexpr StringRef cleanUp = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>";

Expected<FunctionPassManager> functionPasses(const Session& session, StringRef text) {
  FunctionPassManager passes;
  CAIRN_TRY(session.builder().parsePassPipeline(passes, text));
  return passes;
}

/// The files may disagree, where it made no difference to their own code.
void setPosition(Module& module, FileKind kind) {
  if (kind != FileKind::Program)
    module.setModuleFlag(Module::Min, "PIC Level", PICLevel::BigPIC);
  if (kind == FileKind::SharedLibrary)
    module.setModuleFlag(Module::Max, "PIE Level", PIELevel::Default);
}

struct Step : PassInfoMixin<Step> {
  void (*work)(Module&, FunctionAnalysisManager&);

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) const {
    work(module, analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
    return PreservedAnalyses::none();
  }
};

void addPasses(PassBuilder& builder, bool isTrained) {
  if (isTrained)
    builder.registerScalarOptimizerLateEPCallback(
        [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(PGOMemOPSizeOpt()); });
  // After inlining, which brings each function's loops and cold calls into view.
  builder.registerOptimizerEarlyEPCallback(
      [=](ModulePassManager& passes, OptimizationLevel, ThinOrFullLTOPhase) {
        passes.addPass(Step{.work = isTrained ? fitToAnchors : markColdCode});
      });
}

Thresholds thresholdsFor(const Session& session) {
  std::vector<Stretch> all;
  for (const Outline& each : outline(session.module(), session.analyses()))
    append_range(all, each.code.stretches);
  return chooseThresholds(std::move(all));
}

/// A call through the PLT costs a jump, and keeps that page hot. What ran in training can be bound
/// at the start, unless a library may be loaded before the one that it calls.
void bindCalledImports(Module& module, FunctionAnalysisManager& analyses) {
  if (module.getPICLevel() != PICLevel::NotPIC && module.getPIELevel() == PIELevel::Default)
    return;
  module.setModuleFlag(Module::Max, "RtLibUseGOT", 1);
  forEachCounted(module, analyses, [](Instruction& instruction, uint64_t count) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    Function* callee = call != nullptr && count != 0 ? call->getCalledFunction() : nullptr;
    if (callee != nullptr && callee->isDeclaration() && !callee->isIntrinsic())
      callee->addFnAttr(Attribute::NonLazyBind);
  });
}

void setTrainedOptions() {
  // The usual way fails where control jumps into loops, as in an interpreter.
  ir::setOption("use-iterative-bfi-inference", "true");
  ir::setOption("enable-ext-tsp-block-placement", "true");
  // Only the code behind 95% of the counts is worth growing. A callee that stays shared is also
  // on a hot page when another input calls it from elsewhere.
  ir::setOption("profile-summary-cutoff-hot", "950000");
  ir::setOption("pgso-lwss-only", "false");
  ir::setOption("inline-threshold", "15");
  ir::setOption("inlinehint-threshold", "30");
}

std::vector<std::string> warmSymbols(ArrayRef<Piece> pieces) {
  std::vector<std::string> symbols;
  for (const Piece& piece : pieces)
    if (any_of(piece.stretches, [](const Stretch& stretch) { return stretch.count != 0; }))
      symbols.push_back(piece.symbol);
  return symbols;
}

/// Makes the section of `symbol` begin with a page.
Error alignToPage(std::string& object, StringRef symbol) {
  CAIRN_ASSIGN(const auto file, object::ELF64LEObjectFile::create({object, "tuned"}));
  for (const object::ELFSymbolRef each : file.symbols()) {
    if (orNothing(each.getName()) != symbol)
      continue;
    CAIRN_ASSIGN(const object::section_iterator section, each.getSection());
    const auto* header = file.getSection(section->getRawDataRefImpl());
    const auto offset = reinterpret_cast<const char*>(&header->sh_addralign) - object.data();
    support::endian::write64le(&object[offset], pageSize);
  }
  return Error::success();
}

} // namespace

Expected<std::string> simplify(StringRef merged, FileKind kind, bool isTrained) {
  CAIRN_ASSIGN(const Session session, Session::read(merged));
  Module& module = session.module();

  setPosition(module, kind);
  protectLinkage(module);
  holdCallsBetweenFiles(module);
  holdCandidates(module);
  CAIRN_TRY(session.run(("globaldce,globalopt,function(" + cleanUp + ")").str()));

  // As in PassBuilder::addPreInlinerPasses. Without a profile, its threshold makes a program grow.
  InlineParams limits{.DefaultThreshold = isTrained ? 75 : 15, .HintThreshold = 325};
  ModuleInlinerWrapperPass inliner(limits);
  CAIRN_ASSIGN(FunctionPassManager afterInlining, functionPasses(session, cleanUp));
  inliner.getPM().addPass(createCGSCCToFunctionPassAdaptor(std::move(afterInlining)));
  ModulePassManager passes;
  passes.addPass(std::move(inliner));
  session.run(std::move(passes));
  CAIRN_TRY(session.run("globaldce"));
  releaseCandidates(module);
  return session.bitcode();
}

Expected<std::string> instrument(StringRef simplified) {
  CAIRN_ASSIGN(const Session session, Session::read(simplified));
  StripDebugInfo(session.module());
  CAIRN_TRY(session.run("pgo-instr-gen,instrprof,default<O1>"));
  restoreLinkage(session.module());
  return session.compile(session.module());
}

Expected<Optimized> optimize(StringRef simplified, std::optional<StringRef> profile, Level level) {
  CAIRN_ASSIGN(const Session session, Session::read(simplified, profile.value_or("")));
  Module& module = session.module();
  Optimized result;
  if (profile) {
    setTrainedOptions();
    session.readProfile();
    markUnusedFunctions(module);
    releaseCalls(module);
  }
  result.outlines = outline(module, session.analyses());

  CAIRN_ASSIGN(FunctionPassManager folding, functionPasses(session, ("sccp," + cleanUp).str()));
  result.specializations = specialize(module, session.analyses(), std::move(folding));
  CAIRN_TRY(session.run(profile ? "globaldce,pgo-icall-prom" : "globaldce"));
  if (profile)
    placeAnchors(module, session.analyses());
  addPasses(session.builder(), profile.has_value());
  CAIRN_TRY(session.run(level == Level::O3 ? "default<O3>" : "default<O2>"));
  restoreLinkage(module);

  std::optional<Thresholds> thresholds;
  if (profile) {
    bindCalledImports(module, session.analyses());
    thresholds = thresholdsFor(session);
  }
  CAIRN_ASSIGN(result.object, session.compile(module, makeSplitter(thresholds, result.pieces)));
  result.order = profile ? orderByDensity(result.pieces) : warmSymbols(result.pieces);
  if (profile && !result.order.empty())
    CAIRN_TRY(alignToPage(result.object, result.order.front()));
  return result;
}

} // namespace cairn::tune
