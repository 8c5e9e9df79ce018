#include "fragments/description_reader.h"

#include "fragments/debug_stubs.h"
#include "fragments/x86_64.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFLocationExpression.h>
#include <llvm/DebugInfo/DWARF/LowLevel/DWARFExpression.h>
#include <llvm/MC/MCDwarf.h>
#include <llvm/Object/ObjectFile.h>

namespace cairn::fragments {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;

Error unknown(const Twine& what) { return obstacleError(FragmentUse::DebugFormat, what); }

class Reader {
public:
  Reader(llvm::DWARFUnit& unit, const llvm::DWARFDebugLine::LineTable& table, uint64_t start)
      : unit_(unit), table_(table), start_(start) {}

  Expected<std::optional<CodeDescription>> read() {
    const auto children = unit_.getUnitDIE(/*ExtractUnitDIEOnly=*/false).children();
    const auto concrete = [](const DWARFDie& die) { return die.find(DW_AT_low_pc).has_value(); };
    const auto count = llvm::count_if(children, concrete);
    if (count == 0)
      return std::nullopt;
    if (count > 1)
      return unknown("a function that the optimiser splits, such as a coroutine");
    CAIRN_ASSIGN(result_.subprogram, readEntry(*llvm::find_if(children, concrete)));
    CAIRN_TRY(readRows());
    return std::move(result_);
  }

private:
  /// The index in `functions` of the one that a file stands for.
  Expected<uint32_t> functionOf(uint64_t file) {
    if (const auto known = functions_.find(file); known != functions_.end())
      return known->second;
    const auto id =
        table_.hasFileAtIndex(file)
            ? functionOfStubFile(toStringRef(table_.Prologue.getFileNameEntry(file).Name))
            : std::nullopt;
    if (!id)
      return unknown("a file that a pass has made up");
    result_.functions.push_back(*id);
    return functions_[file] = result_.functions.size() - 1;
  }

  Expected<SourceRef> lineAt(uint64_t file, uint64_t line) {
    CAIRN_ASSIGN(const uint32_t function, functionOf(file));
    return SourceRef{function, indexOfStubLine(result_.functions[function], line)};
  }

  Expected<SourceRef> entityOf(const DWARFDie& declaration) {
    CAIRN_ASSIGN(const uint32_t function,
                 functionOf(toUnsigned(declaration.find(DW_AT_decl_file), 0)));
    const auto line = static_cast<uint32_t>(toUnsigned(declaration.find(DW_AT_decl_line), 0));
    return SourceRef{function, line - 1};
  }

  CodeRange rangeOf(const llvm::DWARFAddressRange& range) const {
    return {static_cast<uint32_t>(range.LowPC - start_),
            static_cast<uint32_t>(range.HighPC - range.LowPC)};
  }

  /// Whether an expression means the same wherever it stands.
  bool isSelfContained(ArrayRef<uint8_t> bytes) const {
    const llvm::DWARFExpression expression(
        llvm::DataExtractor(bytes, /*IsLittleEndian=*/true, machine::addressSize),
        machine::addressSize, DWARF32);
    return llvm::none_of(expression, [](const llvm::DWARFExpression::Operation& operation) {
      return operation.isError() ||
             llvm::is_contained({DW_OP_addr, DW_OP_addrx, DW_OP_constx, DW_OP_convert,
                                 DW_OP_regval_type, DW_OP_deref_type, DW_OP_const_type,
                                 DW_OP_implicit_pointer, DW_OP_call2, DW_OP_call4, DW_OP_call_ref},
                                static_cast<LocationAtom>(operation.getCode()));
    });
  }

  Error readAttribute(const DWARFDie& die, const llvm::DWARFAttribute& attribute,
                      CodeEntry& entry) {
    const llvm::DWARFFormValue& value = attribute.Value;
    const Form form = value.getForm();
    if (value.isFormClass(llvm::DWARFFormValue::FC_Address)) {
      entry.attributes.push_back(
          {attribute.Attr, static_cast<CodeAttribute::Offset>(*value.getAsAddress() - start_)});
    } else if (form == DW_FORM_loclistx || form == DW_FORM_sec_offset) {
      CAIRN_ASSIGN(const auto locations, die.getLocations(attribute.Attr));
      std::vector<LocationRange> list;
      for (const llvm::DWARFLocationExpression& location : locations)
        if (location.Range && isSelfContained(location.Expr))
          list.push_back({rangeOf(*location.Range), llvm::toStringRef(location.Expr).str()});
      entry.attributes.push_back({attribute.Attr, std::move(list)});
    } else if (form == DW_FORM_implicit_const ||
               value.isFormClass(llvm::DWARFFormValue::FC_String) ||
               value.isFormClass(llvm::DWARFFormValue::FC_Reference)) {
      return unknown(AttributeString(attribute.Attr));
    } else if (form != DW_FORM_exprloc || isSelfContained(*value.getAsBlock())) {
      const StringRef bytes =
          unit_.getInfoSection().Data.substr(attribute.Offset, attribute.ByteSize);
      entry.attributes.push_back({attribute.Attr, VerbatimValue{form, bytes.str()}});
    }
    return Error::success();
  }

  Expected<CodeEntry> readEntry(const DWARFDie& die) {
    CodeEntry entry{die.getTag()};
    const bool isScope = llvm::is_contained(
        {DW_TAG_subprogram, DW_TAG_inlined_subroutine, DW_TAG_lexical_block}, die.getTag());
    if (isScope) {
      CAIRN_ASSIGN(const llvm::DWARFAddressRangesVector ranges, die.getAddressRanges());
      for (const llvm::DWARFAddressRange& range : ranges)
        entry.ranges.push_back(rangeOf(range));
    }
    for (const llvm::DWARFAttribute& attribute : die.attributes()) {
      switch (attribute.Attr) {
      case DW_AT_decl_line: {
        CAIRN_ASSIGN(entry.entity, entityOf(die));
        break;
      }
      case DW_AT_abstract_origin:
      case DW_AT_call_origin:
        if (die.getTag() != DW_TAG_lexical_block) {
          CAIRN_ASSIGN(entry.entity,
                       entityOf(die.getAttributeValueAsReferencedDie(attribute.Value)));
        }
        break;
      case DW_AT_call_file: {
        CAIRN_ASSIGN(entry.callLine, lineAt(toUnsigned(attribute.Value, 0),
                                            toUnsigned(die.find(DW_AT_call_line), 0)));
        break;
      }
      case DW_AT_call_line:
      case DW_AT_decl_file:
      case DW_AT_type:
      case DW_AT_external:
      case DW_AT_APPLE_optimized:
      case DW_AT_high_pc:
      case DW_AT_ranges:
        break;
      default:
        if (!isScope || attribute.Attr != DW_AT_low_pc)
          CAIRN_TRY(readAttribute(die, attribute, entry));
      }
    }
    for (const DWARFDie& child : die.children()) {
      CAIRN_ASSIGN(entry.children.emplace_back(), readEntry(child));
    }
    return entry;
  }

  Error readRows() {
    uint64_t address = start_;
    for (const llvm::DWARFDebugLine::Row& row : table_.Rows) {
      if (row.EndSequence)
        break;
      if (row.Address.Address < address)
        return unknown("lines ahead of their function");
      CAIRN_ASSIGN(const SourceRef line, lineAt(row.File, row.Line));
      result_.rows.push_back(
          {static_cast<uint32_t>(row.Address.Address - address), line, row.Column,
           static_cast<uint8_t>((row.IsStmt ? DWARF2_FLAG_IS_STMT : 0) |
                                (row.PrologueEnd ? DWARF2_FLAG_PROLOGUE_END : 0) |
                                (row.EpilogueBegin ? DWARF2_FLAG_EPILOGUE_BEGIN : 0))});
      address = row.Address.Address;
    }
    return table_.Sequences.size() > 1 ? unknown("code in several sections") : Error::success();
  }

  llvm::DWARFUnit& unit_;
  const llvm::DWARFDebugLine::LineTable& table_;
  uint64_t start_;
  llvm::DenseMap<uint64_t, uint32_t> functions_;
  CodeDescription result_;
};

} // namespace

Expected<std::optional<CodeDescription>> readDescription(StringRef object, uint64_t start) {
  CAIRN_ASSIGN(const auto file, llvm::object::ObjectFile::createELFObjectFile({object, "unit"}));
  std::string problem;
  const auto note = [&](Error error) { problem = llvm::toString(std::move(error)); };
  const auto context = llvm::DWARFContext::create(
      *file, llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "", note, note);
  if (context->getNumCompileUnits() == 0)
    return std::nullopt;
  llvm::DWARFUnit& unit = *context->getUnitAtIndex(0);
  const auto* table = context->getLineTableForUnit(&unit);
  if (table == nullptr)
    return unknown("no line table");
  CAIRN_ASSIGN(auto description, Reader(unit, *table, start).read());
  if (!problem.empty())
    return unknown(problem);
  return description;
}

} // namespace cairn::fragments
