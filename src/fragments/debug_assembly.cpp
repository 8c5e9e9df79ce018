#include "fragments/debug_assembly.h"

#include "fragments/function_entries.h"
#include "fragments/x86_64.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace cairn::fragments {
namespace {

using namespace llvm::dwarf;
using llvm::cast;

class Assembler {
public:
  Assembler(const DebugSurvey& survey, const Skeleton& skeleton, DwarfSections& sections,
            std::vector<CodeSpan> spans)
      : survey_(survey), skeleton_(skeleton), sections_(sections), spans_(std::move(spans)),
        out_(skeleton), functions_(survey, skeleton, sections, out_) {
    for (const auto& [subprogram, use] : survey.subprograms)
      nodes_[skeleton.handleOf(subprogram)] = subprogram;
    for (llvm::DICompositeType* array : survey.variableArrays)
      nodes_[skeleton.handleOf(array)] = array;
  }

  Error write() {
    writeUnit(skeleton_.entries().front());
    for (const Skeleton::Entry& entry : skeleton_.entries().drop_front())
      copyEntry(entry);
    for (const auto& [subprogram, use] : survey_.subprograms) {
      if (!use.isInlined || use.code == nullptr)
        continue;
      out_.begin(DW_TAG_subprogram);
      out_.reference(DW_AT_abstract_origin, skeleton_.handleOf(subprogram));
      functions_.continueConcrete(*use.code, spanOf(*use.code).start);
      out_.endChildren();
    }
    out_.endChildren();
    for (const BoundCode& code : survey_.code)
      writeLines(code);
    return out_.finish(sections_);
  }

private:
  const CodeSpan& spanOf(const BoundCode& code) const {
    return spans_[&code - survey_.code.data()];
  }

  void beginCopy(const Skeleton::Entry& entry, std::optional<Attribute> leftOut = std::nullopt) {
    out_.begin(entry.abbreviation->getTag());
    out_.label(entry.offset);
    skeleton_.forEachAttribute(entry, [&](const Skeleton::Attribute& attribute) {
      if (attribute.specification.Attr != leftOut)
        out_.copy(attribute);
    });
  }

  void writeUnit(const Skeleton::Entry& entry) {
    beginCopy(entry, DW_AT_addr_base);
    if (!spans_.empty()) {
      out_.verbatim(DW_AT_low_pc, DW_FORM_addr, std::string(machine::addressSize, '\0'));
      out_.indirect(DW_AT_ranges, sections_.ranges(spans_));
    }
    for (const auto& [name, place] : sections_.bases())
      out_.indirect(name, {DW_FORM_sec_offset, place});
    out_.end(/*hasChildren=*/true);
  }

  void copyEntry(const Skeleton::Entry& entry) {
    if (entry.abbreviation == nullptr) {
      bounds_ = {};
      return out_.endChildren();
    }
    llvm::DINode* node = nodes_.lookup(entry.offset);
    if (auto* subprogram = llvm::dyn_cast_if_present<llvm::DISubprogram>(node))
      return completeSubprogram(entry, *subprogram);
    beginCopy(entry);
    if (node != nullptr)
      bounds_ = cast<llvm::DICompositeType>(node)->getElements()->operands();
    else if (!bounds_.empty())
      completeBounds(*cast<llvm::DISubrange>(bounds_.consume_front()));
    out_.end(entry.abbreviation->hasChildren());
  }

  void completeSubprogram(const Skeleton::Entry& entry, llvm::DISubprogram& subprogram) {
    const SubprogramUse& use = survey_.subprograms.find(&subprogram)->second;
    if (use.isInlined) {
      beginCopy(entry);
      functions_.continueAbstract(subprogram);
    } else {
      beginCopy(entry, DW_AT_inline);
      functions_.continueConcrete(*use.code, spanOf(*use.code).start);
    }
    // Otherwise the skeleton's own children follow: template parameters, types and statics.
    if (!entry.abbreviation->hasChildren())
      out_.endChildren();
  }

  /// LLVM had no DIE for the variable that holds the array's length.
  void completeBounds(const llvm::DISubrange& bounds) {
    auto* count = llvm::dyn_cast_if_present<llvm::DILocalVariable>(bounds.getRawCountNode());
    if (count != nullptr && functions_.isDescribed(*count))
      out_.reference(DW_AT_count, count);
  }

  void writeLines(const BoundCode& code) {
    std::vector<BoundRow> rows;
    rows.reserve(code.description->rows.size());
    for (const LineRow& row : code.description->rows) {
      const SourceLine line = code.lineOf(row.line);
      rows.push_back(
          {row.advance, skeleton_.handleOf(line.file), line.number, row.column, row.flags});
    }
    sections_.addLines(spanOf(code), rows);
  }

  const DebugSurvey& survey_;
  const Skeleton& skeleton_;
  DwarfSections& sections_;
  std::vector<CodeSpan> spans_; ///< One for each of the survey's code.
  EntryWriter out_;
  FunctionEntries functions_;
  /// The skeleton's DIEs that get more, by their offsets.
  llvm::DenseMap<uint32_t, llvm::DINode*> nodes_;
  ArrayRef<llvm::MDOperand> bounds_; ///< Of the array at hand, those still to come.
};

} // namespace

Error assembleDebugInfo(ObjectMerger& merger, const DebugSurvey& survey, unsigned version) {
  std::vector<CodeSpan> spans;
  for (const BoundCode& code : survey.code) {
    const std::optional<Address> start = merger.addressOf(code.symbol->name);
    const std::vector<CodeRange>& ranges = code.description->subprogram.ranges;
    if (!start || ranges.size() != 1)
      return obstacleError(FragmentUse::DebugFormat, code.symbol->name + " is not in one piece");
    spans.push_back({*start, ranges.front().end()});
  }
  DwarfSections sections(merger, version);
  Skeleton skeleton;
  CAIRN_TRY(skeleton.read(sections.take(".debug_info"), sections.take(".debug_abbrev").bytes,
                          survey.wanted.getArrayRef()));
  CAIRN_TRY(Assembler(survey, skeleton, sections, std::move(spans)).write());
  sections.finish();
  return Error::success();
}

} // namespace cairn::fragments
