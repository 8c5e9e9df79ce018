// Writes the DIEs of one compile unit and their abbreviations. A DIE is `begin`, its attributes and
// `end`; if it has children, they follow, and then `endChildren`.
#pragma once

#include "fragments/skeleton.h"

namespace cairn::fragments {

class EntryWriter {
public:
  /// A DIE that others may refer to, before or after it is written: one of the skeleton by its
  /// offset there, or one for a variable, label or block.
  using Label = std::variant<uint32_t, const llvm::DINode*>;

  /// The unit gets the skeleton's header.
  explicit EntryWriter(const Skeleton& skeleton);

  void begin(llvm::dwarf::Tag tag);
  void label(Label label);
  void flag(llvm::dwarf::Attribute name);
  void number(llvm::dwarf::Attribute name, uint64_t value);
  void verbatim(llvm::dwarf::Attribute name, llvm::dwarf::Form form, StringRef bytes);
  void indirect(llvm::dwarf::Attribute name, const Indirect& value);
  void reference(llvm::dwarf::Attribute name, Label target);
  /// The skeleton's attributes must be copied in their order.
  void copy(const Skeleton::Attribute& attribute);
  void end(bool hasChildren);
  void endChildren() { info_.fixed(0, 1); }

  Error finish(DwarfSections& sections);

private:
  void specify(llvm::dwarf::Attribute name, llvm::dwarf::Form form);
  void copyRelocations(uint32_t offset, uint32_t size);

  ArrayRef<ElfRelocation> relocationsLeft_;
  Contents info_;
  Contents abbreviations_;
  llvm::StringMap<uint32_t> codes_;
  std::vector<uint32_t> skeletonOffsets_; ///< By the old offset.
  llvm::DenseMap<const llvm::DINode*, uint32_t> nodeOffsets_;
  std::vector<std::pair<uint32_t, Label>> references_;

  /// Of the DIE at hand. Its code is known last, and takes one byte until then.
  Contents abbreviation_;
  size_t childrenFlag_ = 0;
  uint32_t start_ = 0;
};

} // namespace cairn::fragments
