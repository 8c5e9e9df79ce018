// Hands the linker the contents of a COMDAT group once.
//
// A linker keeps the first group of each signature that it loads, and discards the others unread.
// So later copies can be hollow: they lose their bytes and relocations. They keep their headers,
// sizes and symbols, which GNU ld compares with those of the group that it kept, so the linker's
// output does not change.
//
// Which copy comes first is a forecast. Each hollow section begins with a mark, so an output shows
// whether the forecast was wrong in a way that matters.
#pragma once

#include "ticket/load_forecast.h"

#include <llvm/ADT/StringSet.h>

namespace cairn {

/// Takes a link's 64-bit ELF objects and archives in their order, and makes their groups hollow.
class SharedGroups {
public:
  Error passObject(std::string& object);
  Error passArchive(llvm::MutableArrayRef<std::string> members, Extraction extraction);

  /// If any group is hollow, an output counts only if `isFreeOfHollowGroups`.
  bool hasHollowed() const { return hasHollowed_; }

private:
  /// Leaves out the groups of `loaded_` and `seen`, and adds the others to `seen`.
  Error pass(std::string& object, llvm::StringSet<>& seen);

  LoadForecast forecast_;
  llvm::StringSet<> loaded_;
  llvm::StringSet<> unloaded_; ///< Those of the members that the link is not expected to need.
  bool hasHollowed_ = false;
};

/// False too if the linker's output has a format that would hide them.
bool isFreeOfHollowGroups(StringRef output);

} // namespace cairn
