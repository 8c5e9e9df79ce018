#include "fragments/entry_writer.h"

namespace cairn::fragments {

using namespace llvm::dwarf;

EntryWriter::EntryWriter(const Skeleton& skeleton)
    : relocationsLeft_(skeleton.info().relocations),
      skeletonOffsets_(skeleton.info().bytes.size()) {
  const uint32_t headerSize = skeleton.entries().front().offset;
  copyRelocations(0, headerSize);
  info_.bytes = skeleton.info().bytes.substr(0, headerSize);
}

void EntryWriter::copyRelocations(uint32_t offset, uint32_t size) {
  for (; !relocationsLeft_.empty() && relocationsLeft_.front().offset < offset + size;
       relocationsLeft_ = relocationsLeft_.drop_front())
    if (relocationsLeft_.front().offset >= offset)
      info_.relocations.emplace_back(relocationsLeft_.front()).offset +=
          info_.bytes.size() - offset;
}

void EntryWriter::begin(Tag tag) {
  abbreviation_.bytes.clear();
  abbreviation_.uleb(tag);
  childrenFlag_ = abbreviation_.bytes.size();
  abbreviation_.fixed(DW_CHILDREN_no, 1);
  start_ = info_.bytes.size();
  info_.fixed(0, 1);
}

void EntryWriter::label(Label label) {
  if (const auto* offset = std::get_if<uint32_t>(&label))
    skeletonOffsets_[*offset] = start_;
  else
    nodeOffsets_.try_emplace(std::get<const llvm::DINode*>(label), start_);
}

void EntryWriter::specify(Attribute name, Form form) {
  abbreviation_.uleb(name);
  abbreviation_.uleb(form);
}

void EntryWriter::flag(Attribute name) { specify(name, DW_FORM_flag_present); }

void EntryWriter::number(Attribute name, uint64_t value) {
  specify(name, DW_FORM_udata);
  info_.uleb(value);
}

void EntryWriter::verbatim(Attribute name, Form form, StringRef bytes) {
  specify(name, form);
  info_.bytes += bytes;
}

void EntryWriter::indirect(Attribute name, const Indirect& value) {
  specify(name, value.form);
  if (const auto* index = std::get_if<uint32_t>(&value.value))
    info_.uleb(*index);
  else if (value.form == DW_FORM_addr)
    info_.address(std::get<Address>(value.value));
  else
    info_.offset(std::get<Address>(value.value));
}

void EntryWriter::reference(Attribute name, Label target) {
  specify(name, DW_FORM_ref4);
  references_.emplace_back(info_.bytes.size(), target);
  info_.fixed(0, 4);
}

void EntryWriter::copy(const Skeleton::Attribute& attribute) {
  const Skeleton::Specification& specification = attribute.specification;
  if (specification.Form == DW_FORM_ref4)
    return reference(specification.Attr, numberIn(attribute.bytes));
  copyRelocations(attribute.offset, attribute.bytes.size());
  verbatim(specification.Attr, specification.Form, attribute.bytes);
  if (specification.isImplicitConst())
    abbreviation_.sleb(specification.getImplicitConstValue());
}

void EntryWriter::end(bool hasChildren) {
  abbreviation_.bytes[childrenFlag_] = hasChildren ? DW_CHILDREN_yes : DW_CHILDREN_no;
  const auto [entry, isNew] = codes_.try_emplace(abbreviation_.bytes, codes_.size() + 1);
  if (isNew) {
    abbreviations_.uleb(entry->second);
    abbreviations_.bytes += abbreviation_.bytes;
    abbreviations_.fixed(0, 2);
  }
  Contents code;
  code.uleb(entry->second);
  info_.bytes.replace(start_, 1, code.bytes);
  const uint32_t shift = code.bytes.size() - 1;
  if (shift == 0)
    return;
  for (auto each = info_.relocations.rbegin();
       each != info_.relocations.rend() && each->offset > start_; ++each)
    each->offset += shift;
  for (auto each = references_.rbegin(); each != references_.rend() && each->first > start_; ++each)
    each->first += shift;
}

Error EntryWriter::finish(DwarfSections& sections) {
  for (const auto& [position, target] : references_) {
    const auto* old = std::get_if<uint32_t>(&target);
    const uint32_t offset = old != nullptr
                                ? skeletonOffsets_.at(*old)
                                : nodeOffsets_.lookup(std::get<const llvm::DINode*>(target));
    if (offset == 0)
      return obstacleError(FragmentUse::DebugFormat, "a DIE refers to one that is missing");
    info_.patch32(position, offset);
  }
  info_.patch32(0, info_.bytes.size() - 4);
  abbreviations_.fixed(0, 1);
  sections.replace(".debug_info", std::move(info_));
  sections.replace(".debug_abbrev", std::move(abbreviations_));
  return Error::success();
}

} // namespace cairn::fragments
