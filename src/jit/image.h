// Where things are in a linked image.
#pragma once

#include "support/error.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/TargetParser/Triple.h>

#include <map>

namespace cairn::jit {

class Image {
public:
  struct Symbol {
    /// Of a definition. Zero for a weak symbol that has none.
    std::optional<uint64_t> address;
    /// Where the board has the address that the loader found in a library.
    std::optional<uint64_t> importSlot;
    bool isDefined = false;
    bool isExported = false;
    bool isStatic = false; ///< Or hidden by a version script.
  };

  /// The bytes must outlast it.
  static Expected<Image> read(StringRef bytes);

  StringRef bytes() const { return bytes_; }
  llvm::Triple::ArchType architecture() const { return architecture_; }
  const Symbol* find(StringRef name) const;
  /// The name of the function that a stub is for. Empty if there is none.
  StringRef functionAt(uint64_t stub) const { return stubs_.lookup(stub); }
  /// The tag of the source whose stub the linker chose. Empty if the function has no stub.
  StringRef ownerOf(StringRef function) const;
  /// The tags of the sources that the linker took.
  llvm::StringSet<> linkedSources() const;
  /// Whether code on a board can reach all of it, and exceptions can leave that code.
  bool canBeServed() const;
  std::optional<uint64_t> bakedBodyOf(uint64_t stub) const;

private:
  class Reader;

  StringRef bytes_;
  llvm::Triple::ArchType architecture_ = llvm::Triple::UnknownArch;
  uint64_t end_ = 0;
  llvm::DenseMap<StringRef, Symbol> symbols_;
  llvm::DenseMap<uint64_t, StringRef> stubs_;
  std::map<uint64_t, StringRef> owners_;
  llvm::DenseMap<uint64_t, uint64_t> bodies_;
};

} // namespace cairn::jit
