#include "objcodec/abbreviations.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace cairn::objcodec {
namespace {

using namespace llvm::dwarf;
using Action = AttributeStep::Action;
using Counter = AttributeStep::Counter;

AttributeStep constantStep(uint64_t attribute, uint8_t size) {
  switch (attribute) {
  case DW_AT_decl_file:
  case DW_AT_call_file:
    return {Action::Step, size, Column::DieFiles, Counter::File};
  case DW_AT_decl_line:
    return {Action::Step, size, Column::DieLines, Counter::Line};
  case DW_AT_call_line:
    return {Action::Step, size, Column::DieLines, Counter::CallLine};
  case DW_AT_decl_column:
  case DW_AT_call_column:
    return {Action::Copy, size, Column::DieColumns};
  case DW_AT_high_pc:
    return {Action::Zeros, size, Column::DieSizes};
  default:
    return {Action::Copy, size};
  }
}

/// For 32-bit DWARF with 64-bit addresses.
AttributeStep stepFor(uint64_t attribute, uint64_t form) {
  switch (form) {
  case DW_FORM_data1:
  case DW_FORM_flag:
    return constantStep(attribute, 1);
  case DW_FORM_data2:
    return constantStep(attribute, 2);
  case DW_FORM_data4:
    return constantStep(attribute, 4);
  case DW_FORM_data8:
  case DW_FORM_ref_sig8:
    return constantStep(attribute, 8);
  case DW_FORM_data16:
    return {Action::Copy, 16};
  case DW_FORM_addr:
    return {Action::Zeros, 8};
  case DW_FORM_strp:
  case DW_FORM_line_strp:
  case DW_FORM_ref_addr:
    return {Action::Zeros, 4};
  case DW_FORM_sec_offset:
    return {Action::Step, 4, Column::DieIndexes, Counter::Offset};
  case DW_FORM_addrx:
  case DW_FORM_GNU_addr_index:
    return {Action::StepUleb, 0, Column::DieIndexes, Counter::Address};
  case DW_FORM_loclistx:
    return {Action::StepUleb, 0, Column::DieIndexes, Counter::Locations};
  case DW_FORM_rnglistx:
    return {Action::StepUleb, 0, Column::DieIndexes, Counter::Ranges};
  case DW_FORM_sdata:
  case DW_FORM_udata:
    return {Action::CopyUleb};
  case DW_FORM_string:
    return {Action::CopyText, 0, Column::DieStrings};
  case DW_FORM_exprloc:
  case DW_FORM_block:
    return {Action::CopyBlock, 0, Column::Expressions};
  case DW_FORM_block1:
    return {Action::CopyBlock, 1, Column::Expressions};
  case DW_FORM_block2:
    return {Action::CopyBlock, 2, Column::Expressions};
  case DW_FORM_block4:
    return {Action::CopyBlock, 4, Column::Expressions};
  case DW_FORM_strx:
  case DW_FORM_GNU_str_index:
    return {Action::String, 0, Column::DieStrings};
  case DW_FORM_strx1:
  case DW_FORM_strx2:
  case DW_FORM_strx3:
  case DW_FORM_strx4:
    return {Action::String, static_cast<uint8_t>(form - DW_FORM_strx1 + 1), Column::DieStrings};
  case DW_FORM_ref4:
    return attribute == DW_AT_sibling ? AttributeStep{Action::Sibling, 4, Column::DieSizes}
                                      : AttributeStep{Action::Reference, 4, Column::DieReferences};
  default:
    return {Action::Unknown};
  }
}

} // namespace

uint64_t AttributeStep::take(Reader& in) const {
  switch (action) {
  case Action::Copy:
    return in.bytes(size).size();
  case Action::CopyText:
    return in.bytes(std::min(in.rest().find('\0'), in.rest().size()) + 1).size();
  case Action::CopyBlock:
    return in.bytes(size == 0 ? in.number() : in.fixed(size)).size();
  case Action::Unknown:
    in.fail();
    return 0;
  default:
    return size == 0 ? in.number() : in.fixed(size);
  }
}

Abbreviations::Abbreviations(StringRef section) {
  steps_.reserve(section.size() / 2);
  for (Reader in(section); in.number() == count() + 1;) {
    const char* const start = in.position();
    in.number(); // The tag.
    in.byte();   // Whether it has children.
    while (true) {
      const uint64_t attribute = in.number(), form = in.number();
      if (attribute == 0 && form == 0)
        break;
      if (form == DW_FORM_implicit_const)
        in.number();
      else if (form != DW_FORM_flag_present)
        steps_.push_back(stepFor(attribute, form));
    }
    starts_.push_back(steps_.size());
    declarations_.emplace_back(start, in.position() - start);
  }
}

} // namespace cairn::objcodec
