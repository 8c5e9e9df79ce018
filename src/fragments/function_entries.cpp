#include "fragments/function_entries.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <map>

namespace cairn::fragments {
namespace {

using namespace llvm::dwarf;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

/// Parameters come first, in their order.
unsigned rankOf(const llvm::DINode* member) {
  const auto* variable = dyn_cast<llvm::DILocalVariable>(member);
  return variable != nullptr && variable->isParameter() ? variable->getArg() : ~0U;
}

bool isVariadic(const llvm::DISubprogram& subprogram) {
  const llvm::DITypeRefArray types = subprogram.getType()->getTypeArray();
  return types.size() > 1 && types[types.size() - 1] == nullptr;
}

/// A block's DIE says nothing of which block it is, but its variables do.
llvm::DINode* blockOf(const BoundCode& code, const CodeEntry& entry) {
  for (const CodeEntry& child : entry.children)
    if (child.tag == DW_TAG_variable || child.tag == DW_TAG_formal_parameter)
      return scopeOf(*code.entityOf(child));
  return nullptr;
}

bool holds(const BoundCode& code, const CodeEntry& entry, const llvm::DINode& variable) {
  return llvm::any_of(entry.children, [&](const CodeEntry& child) {
    return code.entityOf(child) == &variable ||
           (child.tag == DW_TAG_lexical_block && holds(code, child, variable));
  });
}

} // namespace

bool FunctionEntries::isDescribed(llvm::DINode& variable) const {
  const auto use =
      survey_.subprograms.find(cast<llvm::DILocalScope>(scopeOf(variable))->getSubprogram());
  if (use == survey_.subprograms.end() || !use->second.locals.contains(&variable))
    return false;
  const BoundCode* code = use->second.code;
  return use->second.isInlined || holds(*code, code->description->subprogram, variable);
}

void FunctionEntries::writePlace(Attribute fileName, Attribute lineName, SourceLine line) {
  out_.number(fileName, skeleton_.handleOf(line.file));
  out_.number(lineName, line.number);
}

void FunctionEntries::writeSource(llvm::DINode& local) {
  out_.label(&local);
  const auto declare = [&](const auto& node) {
    if (!node.getName().empty())
      out_.indirect(DW_AT_name, sections_.string(node.getName()));
    if (node.getLine() != 0 && node.getFile() != nullptr)
      writePlace(DW_AT_decl_file, DW_AT_decl_line, {node.getFile(), node.getLine()});
    if (node.isArtificial())
      out_.flag(DW_AT_artificial);
  };
  const auto* variable = dyn_cast<llvm::DILocalVariable>(&local);
  if (variable == nullptr)
    return declare(cast<llvm::DILabel>(local));
  declare(*variable);
  if (variable->getAlignInBytes() != 0)
    out_.number(DW_AT_alignment, variable->getAlignInBytes());
  if (variable->getType() != nullptr)
    out_.reference(DW_AT_type, skeleton_.handleOf(variable->getType()));
}

void FunctionEntries::writeObjectPointer(llvm::DISubprogram& subprogram) {
  for (llvm::DINode* local : survey_.subprograms.find(&subprogram)->second.locals)
    if (const auto* variable = dyn_cast<llvm::DILocalVariable>(local);
        variable != nullptr && variable->isObjectPointer() && isDescribed(*local))
      return out_.reference(DW_AT_object_pointer, local);
}

void FunctionEntries::writeAbstractMembers(const Members& members, llvm::DINode* scope) {
  std::multimap<unsigned, llvm::DINode*> sorted;
  for (llvm::DINode* member : members.lookup(scope))
    sorted.emplace(rankOf(member), member);
  for (llvm::DINode* member : llvm::make_second_range(sorted)) {
    if (!isa<llvm::DILexicalBlock>(member)) {
      out_.begin(isa<llvm::DILabel>(member) ? DW_TAG_label
                 : rankOf(member) != ~0U    ? DW_TAG_formal_parameter
                                            : DW_TAG_variable);
      writeSource(*member);
      out_.end(/*hasChildren=*/false);
    } else if (llvm::none_of(members.at(member), llvm::IsaPred<llvm::DILocalVariable>)) {
      writeAbstractMembers(members, member);
    } else {
      out_.begin(DW_TAG_lexical_block);
      out_.label(member);
      out_.end(/*hasChildren=*/true);
      writeAbstractMembers(members, member);
      out_.endChildren();
    }
  }
}

void FunctionEntries::continueAbstract(llvm::DISubprogram& subprogram) {
  writeObjectPointer(subprogram);
  out_.end(/*hasChildren=*/true);
  Members members;
  for (llvm::DINode* member : survey_.subprograms.find(&subprogram)->second.locals) {
    for (bool isNew = true; isNew && member != &subprogram; member = scopeOf(*member)) {
      llvm::SmallVector<llvm::DINode*>& siblings = members[scopeOf(*member)];
      isNew = siblings.empty();
      siblings.push_back(member);
    }
  }
  writeAbstractMembers(members, &subprogram);
}

void FunctionEntries::writeCode(const Function& function, const CodeEntry& entry) {
  const auto addressAt = [&](uint32_t offset) {
    return sections_.address({function.start.section, function.start.offset + offset});
  };
  if (entry.ranges.size() == 1) {
    out_.indirect(DW_AT_low_pc, addressAt(entry.ranges.front().begin));
    out_.number(DW_AT_high_pc, entry.ranges.front().size);
  } else if (!entry.ranges.empty()) {
    out_.indirect(DW_AT_ranges, sections_.ranges(function.start, entry.ranges));
  }
  if (entry.callLine)
    writePlace(DW_AT_call_file, DW_AT_call_line, function.code.lineOf(*entry.callLine));
  for (const auto& [number, value] : entry.attributes) {
    const auto name = static_cast<Attribute>(number);
    if (const auto* verbatim = std::get_if<VerbatimValue>(&value))
      out_.verbatim(name, static_cast<Form>(verbatim->form), verbatim->bytes);
    else if (const auto* offset = std::get_if<CodeAttribute::Offset>(&value))
      out_.indirect(name, addressAt(*offset));
    else
      out_.indirect(
          name, sections_.locations(function.start, std::get<std::vector<LocationRange>>(value)));
  }
}

void FunctionEntries::writeEntry(const Function& function, const CodeEntry& entry,
                                 bool hasAbstract) {
  llvm::DINode* entity = function.code.entityOf(entry);
  if (entry.entity && entity == nullptr)
    return; // A call to a function without debug info.
  out_.begin(static_cast<Tag>(entry.tag));
  if (llvm::isa_and_present<llvm::DISubprogram>(entity)) {
    out_.reference(entry.tag == DW_TAG_call_site ? DW_AT_call_origin : DW_AT_abstract_origin,
                   skeleton_.handleOf(entity));
    hasAbstract = true;
  } else if (hasAbstract) {
    if (llvm::DINode* origin = entity != nullptr ? entity : blockOf(function.code, entry))
      out_.reference(DW_AT_abstract_origin, origin);
  } else if (entity != nullptr) {
    writeSource(*entity);
  }
  writeCode(function, entry);
  out_.end(!entry.children.empty());
  for (const CodeEntry& child : entry.children)
    writeEntry(function, child, hasAbstract);
  if (!entry.children.empty())
    out_.endChildren();
}

void FunctionEntries::continueConcrete(const BoundCode& code, const Address& start) {
  const CodeEntry& entry = code.description->subprogram;
  auto& subprogram = *cast<llvm::DISubprogram>(code.entityOf(entry));
  const bool hasAbstract = survey_.subprograms.find(&subprogram)->second.isInlined;
  const Function function{code, start};
  writeCode(function, entry);
  if (!hasAbstract)
    writeObjectPointer(subprogram);
  out_.end(/*hasChildren=*/true);
  for (const CodeEntry& child : entry.children)
    writeEntry(function, child, hasAbstract);
  if (isVariadic(subprogram)) {
    out_.begin(DW_TAG_unspecified_parameters);
    out_.end(/*hasChildren=*/false);
  }
}

} // namespace cairn::fragments
