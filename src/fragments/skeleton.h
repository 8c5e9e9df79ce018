// The DIEs of the data module's compile unit, as bytes to copy. It reads no more of them than it
// takes to find where each starts and where each refers to another.
#pragma once

#include "fragments/dwarf_sections.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugAbbrev.h>

namespace llvm {
class DINode;
} // namespace llvm

namespace cairn::fragments {

class Skeleton {
public:
  using Specification = llvm::DWARFAbbreviationDeclaration::AttributeSpec;

  struct Entry {
    uint32_t offset = 0;
    uint32_t attributes = 0;                                          ///< The offset of the first.
    const llvm::DWARFAbbreviationDeclaration* abbreviation = nullptr; ///< Null ends a list.
  };

  struct Attribute {
    const Specification& specification;
    uint32_t offset;
    StringRef bytes;
  };

  /// `wanted` is what the handles stand for.
  Error read(Contents info, StringRef abbreviations, ArrayRef<llvm::DINode*> wanted);

  const Contents& info() const { return info_; }
  /// In order, without the handles and the end of the unit's children.
  ArrayRef<Entry> entries() const { return entries_; }
  /// Gives the offset behind the last.
  uint32_t forEachAttribute(const Entry& entry, function_ref<void(const Attribute&)> visit) const;

  /// The offset of a wanted node's DIE, or a wanted file's number.
  uint32_t handleOf(const llvm::DINode* node) const { return handles_.at(node); }

private:
  Contents info_;
  llvm::dwarf::FormParams format_{};
  llvm::DWARFAbbreviationDeclarationSet abbreviations_;
  std::vector<Entry> entries_;
  llvm::DenseMap<const llvm::DINode*, uint32_t> handles_;
};

/// Of a fixed-size form.
uint32_t numberIn(StringRef bytes);

} // namespace cairn::fragments
