#include "fragments/assembly.h"

#include "fragments/census.h"
#include "fragments/data_module.h"
#include "fragments/debug_assembly.h"
#include "fragments/fingerprint.h"
#include "fragments/liveness.h"
#include "fragments/sharing.h"
#include "fragments/suitability.h"
#include "fragments/supply.h"
#include "fragments/warnings.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace cairn::fragments {
namespace {

class Assembler {
public:
  Assembler(llvm::Module& module, const AssemblyRequest& request, FragmentHost& host,
            Assembly& result)
      : module_(module), request_(request), host_(host), result_(result),
        compression_(request.toolchain.machine.Options.MCOptions.CompressDebugSections),
        merger_(request.toolchain.machine.getFunctionSections()) {}

  /// All that leaves the module unchanged.
  Error prepare() {
    CAIRN_TRY(checkModule(module_));
    CAIRN_TRY(symbols_.read(module_, request_.toolchain.library));
    CAIRN_TRY(takeFingerprints(symbols_, request_.isLoose));
    CAIRN_TRY(checkAliases(symbols_));
    decideSharing(symbols_);
    CAIRN_TRY(gatherFragments());
    CAIRN_TRY(mergeCode());
    CAIRN_ASSIGN(survey_, surveyDebugInfo(symbols_, described_));
    return Error::success();
  }

  Error finish() {
    reportWarnings(symbols_, warnings_);
    report();
    CAIRN_ASSIGN(const ElfObject data,
                 compileData(module_, symbols_, liveness_->live(), survey_, *backend_, types_));
    CAIRN_TRY(merger_.add(data));
    if (!module_.debug_compile_units().empty())
      CAIRN_TRY(assembleDebugInfo(merger_, survey_, module_.getDwarfVersion()));
    CAIRN_TRY(restoreLinkage());
    if (compression_ != llvm::DebugCompressionType::None)
      compressDebugSections(merger_.object(), compression_);
    result_.object = writeElf(merger_.object());
    return Error::success();
  }

  void releaseBackend() { backend_.reset(); }

private:
  Error gatherFragments() {
    CAIRN_ASSIGN(const Digest settings, fingerprintSettings(module_, symbols_));
    compiler_.emplace(module_, symbols_, backend_.emplace(request_.toolchain), types_);
    Hasher shared("settings");
    shared.add(functionModeRevision()).add(request_.options).add(settings);
    supply_.emplace(shared.finish(), *compiler_, host_, result_.yield);
    liveness_.emplace(symbols_);
    CAIRN_TRY(supply_->obtain(liveness_->predictFunctions()));
    for (std::vector<Symbol*> wave; !(wave = liveness_->takeFunctions()).empty();) {
      CAIRN_TRY(supply_->obtain(wave));
      for (const Symbol* function : wave) {
        const Fragment& fragment = (*supply_)[*function];
        if (const auto& obstacle = fragment.obstacle)
          return obstacleError(obstacle->reason,
                               obstacle->detail.empty() ? function->name : obstacle->detail);
        CAIRN_TRY(checkUses(symbols_, fragment.code));
        liveness_->addUsesOf(fragment.code);
      }
    }
    for (Symbol& symbol : symbols_.all())
      if (symbol.isFunction() && symbol.isEmittable() && liveness_->live().contains(&symbol))
        functions_.push_back(&symbol);
    return Error::success();
  }

  Error mergeCode() {
    for (const Symbol* function : functions_) {
      const Fragment& fragment = (*supply_)[*function];
      CAIRN_TRY(merger_.add(fragment.code));
      if (fragment.description)
        described_.emplace_back(function, &*fragment.description);
      for (const Warning& warning : fragment.warnings)
        warnings_.push_back({function, &warning});
    }
    CAIRN_TRY(bindNumbers(merger_.object(), symbols_));
    return merger_.checkLabels();
  }

  Error restoreLinkage() {
    // As AsmPrinter::getSymbolPreferLocal does, for -fno-semantic-interposition.
    const bool isShared = request_.toolchain.machine.getRelocationModel() != llvm::Reloc::Static &&
                          module_.getPIELevel() == llvm::PIELevel::Default;
    std::vector<StringRef> boundLocally;
    for (const Symbol& symbol : symbols_.all()) {
      const llvm::GlobalValue& global = *symbol.global;
      if (global.hasPrivateLinkage())
        CAIRN_TRY(merger_.makeLocal(
            symbol.name, (".L" + (global.hasName() ? global.getName() : symbol.name)).str()));
      else if (global.hasLocalLinkage())
        CAIRN_TRY(merger_.makeLocal(symbol.name, symbol.name));
      else if (isShared && global.isDSOLocal() && global.canBenefitFromLocalAlias())
        boundLocally.emplace_back(symbol.name);
    }
    merger_.bindLocally(boundLocally);
    return Error::success();
  }

  void report() {
    FragmentList& list = result_.yield.list.emplace();
    std::vector<Symbol*> compiled;
    for (Symbol* function : functions_) {
      uint64_t codeBytes = 0;
      for (const ElfSection& section : (*supply_)[*function].code.sections)
        codeBytes += (section.flags & llvm::ELF::SHF_EXECINSTR) != 0 ? section.size() : 0;
      list.items.push_back({function->name, supply_->keyOf(*function), codeBytes});
      if (supply_->wasCompiled(*function))
        compiled.push_back(function);
      else
        result_.savedMicroseconds += (*supply_)[*function].microseconds;
    }
    result_.report = {FragmentUse::Assembled, "", functions_.size() - compiled.size(),
                      compiled.size()};
    const FragmentKey censusKey{
        Hasher("census").add(functionModeRevision()).add(request_.command).finish()};
    const std::optional<std::string> earlier = host_.findFragments(censusKey).front();
    if (earlier)
      result_.report.recompiled = explainRecompiles(*earlier, compiled);
    if (std::string census = takeCensus(symbols_); census != earlier)
      result_.yield.fresh.push_back({censusKey, std::move(census)});
  }

  llvm::Module& module_;
  const AssemblyRequest& request_;
  FragmentHost& host_;
  Assembly& result_;
  llvm::DebugCompressionType compression_;
  SymbolTable symbols_;
  LiteralTypes types_;
  std::optional<Backend> backend_;
  std::optional<UnitCompiler> compiler_;
  std::optional<Supply> supply_;
  std::optional<Liveness> liveness_;
  std::vector<Symbol*> functions_; ///< Those of the object, in the module's order.
  std::vector<DescribedFunction> described_;
  std::vector<FunctionWarning> warnings_;
  ObjectMerger merger_;
  DebugSurvey survey_;
};

} // namespace

Expected<Assembly> assembleObject(llvm::Module& module, const AssemblyRequest& request,
                                  FragmentHost& host) {
  Assembly result;
  // It is not freed, as nothing of clang's is: the process is about to end.
  auto& assembler = *new Assembler(module, request, host, result);
  if (Error error = assembler.prepare()) {
    Obstacle obstacle = toObstacle(std::move(error));
    result.report = {obstacle.reason, std::move(obstacle.detail)};
  } else {
    CAIRN_TRY(assembler.finish());
  }
  assembler.releaseBackend();
  return result;
}

} // namespace cairn::fragments
