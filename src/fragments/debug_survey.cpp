#include "fragments/debug_survey.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

namespace cairn::fragments {
namespace {

using namespace llvm::dwarf;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

bool isCallSite(const CodeEntry& entry) {
  return entry.tag == DW_TAG_call_site || entry.tag == DW_TAG_GNU_call_site;
}

const SourceTables* tablesOf(const Symbol* function) {
  return function != nullptr && function->definition ? &function->definition->tables : nullptr;
}

class Surveyor {
public:
  explicit Surveyor(DebugSurvey& survey) : survey_(survey) {}

  Error visit(const BoundCode& code) {
    for (const LineRow& row : code.description->rows)
      CAIRN_TRY(visitLine(code, row.line));
    return visitEntry(code, code.description->subprogram);
  }

private:
  static Error mismatch(const BoundCode& code) {
    return obstacleError(FragmentUse::DebugFormat,
                         "a pass has made up debug info in " + code.symbol->name);
  }

  void want(llvm::DINode* node) {
    if (node != nullptr && node != lastWanted_)
      survey_.wanted.insert(lastWanted_ = node);
  }

  Error visitLine(const BoundCode& code, const SourceRef& line) {
    const SourceTables* tables = tablesOf(code.functions[line.function]);
    if (tables == nullptr || line.index >= tables->lines.size())
      return mismatch(code);
    want(tables->lines[line.index].file);
    return Error::success();
  }

  void visitType(llvm::DIType* type) {
    want(type);
    while (isa_and_present<llvm::DIDerivedType, llvm::DICompositeType>(type)) {
      auto* array = dyn_cast<llvm::DICompositeType>(type);
      if (array != nullptr && array->getTag() != DW_TAG_array_type)
        return;
      if (array != nullptr && llvm::any_of(array->getElements(), [](const llvm::DINode* bounds) {
            return isa_and_present<llvm::DIVariable*>(cast<llvm::DISubrange>(bounds)->getCount());
          })) {
        want(array);
        survey_.variableArrays.insert(array);
      }
      type =
          array != nullptr ? array->getBaseType() : cast<llvm::DIDerivedType>(type)->getBaseType();
    }
  }

  void visitLocal(llvm::DINode& local) {
    if (!useOf(*cast<llvm::DILocalScope>(scopeOf(local))->getSubprogram()).locals.insert(&local))
      return;
    if (auto* variable = dyn_cast<llvm::DILocalVariable>(&local)) {
      want(variable->getFile());
      visitType(variable->getType());
    } else {
      want(cast<llvm::DILabel>(local).getFile());
    }
  }

  SubprogramUse& useOf(llvm::DISubprogram& subprogram) {
    if (survey_.subprograms.try_emplace(&subprogram).second) {
      want(&subprogram);
      for (llvm::DINode* retained : subprogram.getRetainedNodes())
        if (isa<llvm::DILocalVariable, llvm::DILabel>(retained))
          visitLocal(*retained);
    }
    return survey_.subprograms[&subprogram];
  }

  Error visitEntry(const BoundCode& code, const CodeEntry& entry) {
    llvm::DINode* entity = code.entityOf(entry);
    auto* subprogram = llvm::dyn_cast_if_present<llvm::DISubprogram>(entity);
    if (isCallSite(entry)) {
      want(entity);
    } else if (subprogram != nullptr && entry.tag == DW_TAG_subprogram) {
      useOf(*subprogram).code = &code;
    } else if (subprogram != nullptr && entry.callLine) {
      useOf(*subprogram).isInlined = true;
      CAIRN_TRY(visitLine(code, *entry.callLine));
    } else if (llvm::isa_and_present<llvm::DILocalVariable, llvm::DILabel>(entity)) {
      visitLocal(*entity);
    } else if (entry.entity || entry.tag == DW_TAG_subprogram) {
      return mismatch(code);
    }
    for (const CodeEntry& child : entry.children)
      CAIRN_TRY(visitEntry(code, child));
    return Error::success();
  }

  DebugSurvey& survey_;
  llvm::DINode* lastWanted_ = nullptr;
};

} // namespace

llvm::DINode* BoundCode::entityOf(const CodeEntry& entry) const {
  const Symbol* function = entry.entity ? functions[entry.entity->function] : nullptr;
  if (function == nullptr || !function->isFunction())
    return nullptr;
  if (entry.entity->index == 0)
    return cast<llvm::Function>(function->global)->getSubprogram();
  const SourceTables* tables = tablesOf(function);
  return tables != nullptr && entry.entity->index < tables->entities.size()
             ? tables->entities[entry.entity->index]
             : nullptr;
}

SourceLine BoundCode::lineOf(const SourceRef& line) const {
  return functions[line.function]->definition->tables.lines[line.index];
}

llvm::DINode* scopeOf(const llvm::DINode& local) {
  // All three keep their scope in the same way, but share no base that says so.
  const auto* variable = dyn_cast<llvm::DILocalVariable>(&local);
  const auto* label = dyn_cast<llvm::DILabel>(&local);
  return (variable != nullptr ? variable->getScope()
          : label != nullptr  ? label->getScope()
                              : cast<llvm::DILexicalBlock>(local).getScope())
      ->getNonLexicalBlockFileScope();
}

Expected<DebugSurvey> surveyDebugInfo(const SymbolTable& symbols,
                                      ArrayRef<DescribedFunction> functions) {
  DebugSurvey survey;
  for (const auto& [symbol, description] : functions) {
    BoundCode& code = survey.code.emplace_back(symbol, description);
    for (const FunctionId id : description->functions)
      code.functions.push_back(symbols.find(id));
  }
  Surveyor surveyor(survey);
  for (const BoundCode& code : survey.code)
    CAIRN_TRY(surveyor.visit(code));
  return survey;
}

} // namespace cairn::fragments
