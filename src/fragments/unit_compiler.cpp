#include "fragments/unit_compiler.h"

#include "fragments/description_reader.h"
#include "fragments/loose_numbers.h"
#include "fragments/warnings.h"
#include "support/file.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace cairn::fragments {
namespace {

/// Beyond this the inliner takes a function only where most of it folds away.
constexpr unsigned largestUsefulCopy = 400;

/// What LLVM's inliner allows the last call to a static function.
constexpr StringRef onlyCallThreshold = "15000";

/// The module of data brings the sections that describe the whole object.
bool belongsInFragment(StringRef section) {
  return section == ".debug_frame" ||
         (!section.starts_with(".debug_") && section != ".note.gnu.property");
}

} // namespace

UnitCompiler::UnitCompiler(const llvm::Module& source, const SymbolTable& symbols, Backend& backend,
                           LiteralTypes& types)
    : source_(source), symbols_(symbols), backend_(backend), types_(types), stubs_(source) {}

UnitCompiler::~UnitCompiler() = default;

UnitCompiler::Unit UnitCompiler::makeUnit(const Symbol& function) {
  ModuleCopier copier(source_, symbols_, types_);
  std::vector<const Symbol*> defined{&function};
  llvm::append_range(defined, function.companions);
  copier.define(defined);
  Unit unit{.function = llvm::cast<llvm::Function>(&copier.copyOf(function))};
  stubs_.addCompileUnitTo(copier.module());
  stubs_.replaceIn(*unit.function, function);
  loosenNumbers(*unit.function, function);

  bool tracksAssignments = false;
  for (const Reference& reference : function.definition->references) {
    if (reference.sharing == Sharing::Initializer) {
      copier.addInitializer(*reference.symbol);
    } else if (reference.isCopied()) {
      const Unit& callee = simplified(reference);
      copier.addCopy(*callee.function);
      tracksAssignments |= llvm::isAssignmentTrackingEnabled(*callee.module);
      if (!unit.obstacle)
        unit.obstacle = callee.obstacle;
    }
  }
  // The pass that tracks assignments sets this only if it finds one that is not tracked yet.
  if (tracksAssignments)
    copier.module().setModuleFlag(llvm::Module::Max, "debug-info-assignment-tracking",
                                  llvm::ConstantInt::getTrue(source_.getContext()));
  unit.module = copier.take();
  return unit;
}

const UnitCompiler::Unit& UnitCompiler::simplified(const Reference& callee) {
  const Symbol& function = *callee.symbol;
  if (const auto known = simplified_.find(&function); known != simplified_.end())
    return known->second;
  Unit unit = makeUnit(function);
  Findings findings;
  {
    const DiagnosticCapture capture(source_.getContext(), findings);
    backend_.simplify(*unit.module);
  }
  if (findings.obstacle || !findings.warnings.empty())
    unit.obstacle = {FragmentUse::Diagnostic};
  if (callee.sharing == Sharing::OnlyCallCopy)
    unit.function->addFnAttr("function-inline-threshold", onlyCallThreshold);
  else if (callee.sharing == Sharing::Copy &&
           unit.function->getInstructionCount() > largestUsefulCopy)
    unit.function->deleteBody();
  return simplified_.emplace(&function, std::move(unit)).first->second;
}

Expected<Fragment> UnitCompiler::tryCompile(const Symbol& function) {
  Unit made = makeUnit(function);
  // The target machine remembers the addresses of what was in llvm.used, so these are never reused.
  const bool retains = function.isRetained;
  const Unit& unit = retains ? retained_.emplace_back(std::move(made)) : made;
  if (retains)
    llvm::appendToUsed(*unit.module, {unit.function});
  Findings findings{.obstacle = unit.obstacle};
  const DiagnosticCapture capture(source_.getContext(), findings);
  backend_.optimize(*unit.module);
  stubs_.describeCallees(*unit.module);
  CAIRN_ASSIGN(const std::string object, backend_.emitObject(*unit.module));
  if (findings.obstacle)
    return Fragment{findings.obstacle};
  Fragment fragment{.warnings = std::move(findings.warnings)};
  CAIRN_ASSIGN(fragment.code, readElf(object, belongsInFragment));
  if (unit.function->getSubprogram() != nullptr) {
    const auto symbol = llvm::find_if(
        fragment.code.symbols, [&](const ElfSymbol& each) { return each.name == function.name; });
    if (symbol == fragment.code.symbols.end())
      return makeError("no code came of " + function.name);
    CAIRN_ASSIGN(fragment.description, readDescription(object, symbol->value));
  }
  return fragment;
}

Fragment UnitCompiler::compile(const Symbol& function) {
  const FileTime start = currentFileTime();
  Expected<Fragment> fragment = tryCompile(function);
  if (!fragment)
    return {toObstacle(fragment.takeError())};
  fragment->microseconds = microsecondsSince(start);
  return std::move(*fragment);
}

} // namespace cairn::fragments
