#include "fragments/suitability.h"

#include "fragments/obstacle.h"
#include "fragments/x86_64.h"
#include "ir/assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace cairn::fragments {
namespace {

/// Those that only add to the section at hand, or leave it and come back.
bool isHarmlessDirective(StringRef name) {
  static constexpr auto harmless = std::to_array<StringRef>(
      {"2byte",   "4byte",   "8byte",      "align",    "ascii",       "asciz",        "att_syntax",
       "balign",  "byte",    "endr",       "fill",     "int",         "intel_syntax", "long",
       "nops",    "p2align", "popsection", "previous", "pushsection", "quad",         "rept",
       "section", "short",   "skip",       "sleb128",  "space",       "string",       "uleb128",
       "value",   "word",    "zero"});
  return name.starts_with("cfi_") ? name != "cfi_sections" : llvm::is_contained(harmless, name);
}

Error checkDebugInfo(const llvm::Module& module) {
  using CompileUnit = llvm::DICompileUnit;
  const auto refuse = [](const Twine& what) {
    return obstacleError(FragmentUse::DebugFormat, what);
  };
  const llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  if (units == nullptr)
    return Error::success();
  const auto& unit = *llvm::cast<CompileUnit>(units->getOperand(0));
  if (units->getNumOperands() != 1)
    return refuse("several compile units");
  if (unit.getEmissionKind() != CompileUnit::FullDebug &&
      unit.getEmissionKind() != CompileUnit::LineTablesOnly)
    return refuse("locations without DWARF");
  if (module.getDwarfVersion() < 4 || module.getDwarfVersion() > 5 || module.isDwarf64() ||
      module.getCodeViewFlag() != 0)
    return refuse("a format other than 32-bit DWARF 4 or 5");
  if (!unit.getSplitDebugFilename().empty())
    return refuse("split DWARF");
  if (unit.getNameTableKind() != CompileUnit::DebugNameTableKind::None)
    return refuse("an index of names");
  if (unit.getMacros() || unit.getDebugInfoForProfiling())
    return refuse(unit.getMacros() ? "macros" : "discriminators");
  return Error::success();
}

} // namespace

bool reachesBeyondFunction(StringRef assembly) {
  const auto isNamePart = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$';
  };
  // A statement starts a line, or follows a semicolon, a label, a comment or a dialect's brace.
  for (StringRef rest = assembly; !rest.empty();) {
    rest = rest.ltrim();
    const StringRef word = rest.take_while(isNamePart);
    const StringRef after = rest.drop_front(word.size()).ltrim(" \t");
    const bool isLabel = after.starts_with(":") || word.starts_with(".L");
    if (after.starts_with("=") ||
        (word.starts_with(".") && !isLabel && !isHarmlessDirective(word.drop_front().lower())))
      return true;
    rest = rest.substr(rest.find_first_of("\n\r;:/(|")).substr(1);
  }
  return false;
}

/// A unit can only declare an alias, and LLVM takes two declarations for two things. That does no
/// harm to a call, nor to a function whose address means nothing.
Error checkAliases(const SymbolTable& symbols) {
  for (const Symbol& symbol : symbols.all()) {
    if (!symbol.definition || !(symbol.isFunction() || symbol.isConstant))
      continue;
    for (const Reference& reference : symbol.definition->references) {
      const llvm::GlobalValue& global = *reference.symbol->global;
      if (llvm::isa<llvm::GlobalAlias>(global) && reference.uses > reference.calls &&
          !(global.getValueType()->isFunctionTy() && global.hasGlobalUnnamedAddr()))
        return obstacleError(FragmentUse::Construct,
                             "the address of the alias " + reference.symbol->name);
    }
  }
  return Error::success();
}

/// Such a function may be defined nowhere, and clang may see a way to inline it.
Error checkUses(const SymbolTable& symbols, const ElfObject& code) {
  for (const ElfSymbol& used : code.symbols) {
    const Symbol* symbol = used.place == SymbolPlace::Undefined ? symbols.find(used.name) : nullptr;
    if (symbol != nullptr && symbol->isFunction() &&
        symbol->global->hasAvailableExternallyLinkage() &&
        llvm::cast<llvm::Function>(symbol->global)->hasFnAttribute(llvm::Attribute::AlwaysInline))
      return obstacleError(FragmentUse::Construct,
                           used.name + ", which must be inlined and was not");
  }
  return Error::success();
}

Error checkModule(const llvm::Module& module) {
  const llvm::Triple& target = module.getTargetTriple();
  if (!machine::matches(target) || !target.isOSLinux())
    return obstacleError(FragmentUse::OtherTarget, target.str());
  if (ir::hasTopLevelAssembly(module))
    return obstacleError(FragmentUse::Assembly, "assembly code outside functions");
  if (module.getProfileSummary(/*IsCS=*/false) != nullptr)
    return obstacleError(FragmentUse::Profile, "");
  return checkDebugInfo(module);
}

} // namespace cairn::fragments
