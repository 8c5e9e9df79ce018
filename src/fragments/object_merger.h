// Joins ELF objects into one, as `ld -r` would, and then gives statics their locality back.
#pragma once

#include "fragments/elf_object.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

namespace cairn::fragments {

/// A place in the merged object, as a relocation names it.
struct Address {
  SymbolIndex section = 0; ///< The section's symbol.
  uint64_t offset = 0;
};

class ObjectMerger {
public:
  /// With `keepsSectionsApart`, sections of one name stay separate if they come from separate
  /// pieces, so that the linker can drop each by itself.
  explicit ObjectMerger(bool keepsSectionsApart) : keepsSectionsApart_(keepsSectionsApart) {}

  /// Fails if the piece defines a strong symbol again.
  Error add(const ElfObject& piece);

  /// Turns a global symbol into a local one called `name`. One that is undefined is dropped: code
  /// mentions the strings of annotations, which are never written, but does not use them.
  Error makeLocal(StringRef global, StringRef name);
  /// Makes code reach these symbols directly, even in a shared library that exports them.
  void bindLocally(ArrayRef<StringRef> globals);
  /// Fails if a symbol is undefined though a piece has a local one of its name. Only assembly code
  /// does that, with a label that it uses in another function.
  Error checkLabels() const;

  std::optional<Address> addressOf(StringRef global);
  SymbolIndex symbolOf(SectionIndex section);
  ElfObject& object() { return object_; }

private:
  struct Placement {
    SectionIndex section = 0;
    uint64_t offset = 0;
  };

  std::vector<bool> findRepeats(const ElfObject& piece) const;
  Placement place(const ElfSection& section, std::optional<SectionIndex> linkedTo);
  Expected<SymbolIndex> addSymbol(ElfSymbol symbol);

  bool keepsSectionsApart_;
  uint64_t pieces_ = 0;
  ElfObject object_;
  llvm::StringMap<SectionIndex> sections_;
  llvm::StringMap<SymbolIndex> globals_;
  llvm::StringMap<bool> isAllocated_;               ///< By the names of sections.
  std::optional<llvm::DenseSet<SymbolIndex>> used_; ///< By relocations, once `makeLocal` needs it.
  std::vector<std::optional<SymbolIndex>> sectionSymbols_;
};

} // namespace cairn::fragments
