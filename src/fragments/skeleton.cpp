#include "fragments/skeleton.h"

#include "fragments/data_module.h"
#include "fragments/x86_64.h"

#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>

namespace cairn::fragments {

using namespace llvm::dwarf;

uint32_t numberIn(StringRef bytes) {
  uint32_t number = 0;
  for (const uint8_t byte : llvm::reverse(bytes.bytes()))
    number = (number << 8) | byte;
  return number;
}

uint32_t Skeleton::forEachAttribute(const Entry& entry,
                                    function_ref<void(const Attribute&)> visit) const {
  const llvm::DataExtractor data(info_.bytes, /*IsLittleEndian=*/true, machine::addressSize);
  uint64_t next = entry.attributes;
  for (const Specification& specification : entry.abbreviation->attributes()) {
    const auto start = static_cast<uint32_t>(next);
    llvm::DWARFFormValue::skipValue(specification.Form, data, &next, format_);
    visit({specification, start, data.getData().slice(start, next)});
  }
  return next;
}

Error Skeleton::read(Contents info, StringRef abbreviations, ArrayRef<llvm::DINode*> wanted) {
  info_ = std::move(info);
  llvm::sort(info_.relocations, [](const ElfRelocation& left, const ElfRelocation& right) {
    return left.offset < right.offset;
  });
  uint64_t offset = 0;
  CAIRN_TRY(abbreviations_.extract(llvm::DataExtractor(abbreviations, true, 0), &offset));

  const llvm::DataExtractor data(info_.bytes, /*IsLittleEndian=*/true, machine::addressSize);
  offset = 4;
  format_ = {data.getU16(&offset), machine::addressSize, DWARF32};
  offset += format_.Version >= 5 ? 6 : 5;
  bool isInHandles = false;
  while (data.isValidOffset(offset) && !(isInHandles && handles_.size() == wanted.size())) {
    Entry entry{static_cast<uint32_t>(offset)};
    entry.abbreviation = abbreviations_.getAbbreviationDeclaration(data.getULEB128(&offset));
    entry.attributes = offset;
    std::optional<uint32_t> handle;
    if (entry.abbreviation != nullptr)
      offset = forEachAttribute(entry, [&](const Attribute& attribute) {
        // A file's handle has both, and the file comes first.
        if (isInHandles && !handle &&
            llvm::is_contained({DW_AT_decl_file, DW_AT_import}, attribute.specification.Attr))
          handle = numberIn(attribute.bytes);
      });
    if (isInHandles && !handle)
      break;
    if (isInHandles)
      handles_.try_emplace(wanted[handles_.size()], *handle);
    else if (entry.abbreviation != nullptr && entry.abbreviation->getTag() == handlesTag)
      isInHandles = true;
    else
      entries_.push_back(entry);
  }
  // Only the ends of two lists may be left.
  if (!isInHandles || handles_.size() != wanted.size() || data.size() - offset > 2)
    return obstacleError(FragmentUse::DebugFormat, "the skeleton lacks its handles");
  return Error::success();
}

} // namespace cairn::fragments
