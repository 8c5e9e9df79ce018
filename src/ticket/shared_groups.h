// Hands the linker the contents of a COMDAT group once.
//
// A linker keeps the first group of each signature that it loads, and discards the others unread.
// So once an object that is sure to be loaded has offered a group, later copies can be hollow: they
// lose their bytes and relocations. They keep their headers, sizes and symbols, which GNU ld
// compares with those of the group that it kept, so the linker's output does not change.
#pragma once

#include "support/error.h"

#include <llvm/ADT/StringSet.h>

#include <string>

namespace cairn {

/// Whether the linker loads an object whatever it defines, or only on demand, as from an archive.
enum class Loading : uint8_t { Certain, OnDemand };

class SharedGroups {
public:
  /// Takes a link's 64-bit ELF objects in their order. Gives `object` with the groups hollow that
  /// an earlier, certain one had.
  Expected<std::string> pass(std::string object, Loading loading);

private:
  llvm::StringSet<> offered_;
};

} // namespace cairn
