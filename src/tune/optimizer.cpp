#include "tune/optimizer.h"

#include "tune/cold_code.h"
#include "tune/inlining.h"
#include "tune/linkage.h"
#include "tune/outline.h"
#include "tune/session.h"
#include "tune/specializer.h"
#include "tune/splitter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/Inliner.h>
#include <llvm/Transforms/Instrumentation/PGOInstrumentation.h>

namespace cairn::tune {
namespace {

using namespace llvm;

constexpr StringRef cleanUp = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>";

/// Heads the hot code, and makes it begin with a page. "R" keeps it from --gc-sections.
constexpr StringRef hotStart = "cairn.hot";
constexpr StringRef hotStartAssembly = R"(.pushsection .text.cairn.hot,"axR",@progbits
.p2align 12
cairn.hot:
.popsection)";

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

struct MarkColdCode : PassInfoMixin<MarkColdCode> {
  static PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) {
    markColdCode(module,
                 analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
    return PreservedAnalyses::none();
  }
};

void addPasses(PassBuilder& builder, bool isTrained) {
  if (isTrained)
    builder.registerScalarOptimizerLateEPCallback(
        [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(PGOMemOPSizeOpt()); });
  else // After inlining, which brings each function's loops and cold calls into view.
    builder.registerOptimizerEarlyEPCallback(
        [](ModulePassManager& passes, OptimizationLevel, ThinOrFullLTOPhase) {
          passes.addPass(MarkColdCode());
        });
}

Thresholds thresholdsFor(const Session& session) {
  std::vector<Stretch> all;
  for (const Outline& each : outline(session.module(), session.analyses()))
    append_range(all, each.code.stretches);
  return chooseThresholds(std::move(all));
}

std::vector<std::string> warmSymbols(ArrayRef<Piece> pieces) {
  std::vector<std::string> symbols;
  for (const Piece& piece : pieces)
    if (any_of(piece.stretches, [](const Stretch& stretch) { return stretch.count != 0; }))
      symbols.push_back(piece.symbol);
  return symbols;
}

} // namespace

Expected<std::string> simplify(StringRef merged, FileKind kind) {
  CAIRN_ASSIGN(const Session session, Session::read(merged));
  Module& module = session.module();

  setPosition(module, kind);
  protectLinkage(module);
  holdCallsBetweenFiles(module);
  holdCandidates(module);
  CAIRN_TRY(session.run(("globaldce,globalopt,function(" + cleanUp + ")").str()));

  // As in PassBuilder::addPreInlinerPasses.
  InlineParams limits{.DefaultThreshold = 75, .HintThreshold = 325};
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
    session.readProfile();
    markUnusedFunctions(module);
    releaseCalls(module);
  }
  result.outlines = outline(module, session.analyses());

  CAIRN_ASSIGN(FunctionPassManager folding, functionPasses(session, ("sccp," + cleanUp).str()));
  result.specializations = specialize(module, session.analyses(), std::move(folding));
  CAIRN_TRY(session.run(profile ? "globaldce,pgo-icall-prom" : "globaldce"));
  addPasses(session.builder(), profile.has_value());
  CAIRN_TRY(session.run(level == Level::O3 ? "default<O3>" : "default<O2>"));
  restoreLinkage(module);

  std::optional<Thresholds> thresholds;
  if (profile) {
    thresholds = thresholdsFor(session);
    module.appendModuleInlineAsm(hotStartAssembly);
  }
  CAIRN_ASSIGN(result.object, session.compile(module, makeSplitter(thresholds, result.pieces)));
  result.order = profile ? orderByDensity(result.pieces) : warmSymbols(result.pieces);
  if (profile)
    result.order.insert(result.order.begin(), hotStart.str());
  return result;
}

} // namespace cairn::tune
