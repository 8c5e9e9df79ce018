// Foresees which members of an archive a linker will load, and in what order, by resolving symbols
// as it does. It sees only some of the link's files and none of its flags, so it may be wrong.
#pragma once

#include "support/error.h"

#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

namespace cairn {

/// How a linker goes through an archive. That decides whose copy of a COMDAT group it keeps.
enum class Extraction : uint8_t {
  InPasses,   ///< GNU ld and gold: from first to last, until a pass loads nothing.
  DepthFirst, ///< lld: from first to last, and at once whichever earlier member one needs.
  ByPosition, ///< mold: all that are needed, and the first of them prevails.
};

/// Takes a link's 64-bit ELF objects and archives in their order.
class LoadForecast {
public:
  Error addObject(StringRef object);
  /// Gives the indexes of the members that will be loaded, in order.
  Expected<std::vector<size_t>> addArchive(ArrayRef<std::string> members, Extraction extraction);

private:
  struct Symbols;
  enum class State : uint8_t { Wanted, Defined };

  static Expected<Symbols> symbolsOf(StringRef object);
  void load(const Symbols& symbols);
  bool isWanted(StringRef name) const;
  bool isNeeded(const Symbols& member) const;
  std::vector<size_t> loadInPasses(ArrayRef<Symbols> members);
  std::vector<size_t> loadDepthFirst(ArrayRef<Symbols> members);

  llvm::StringMap<State> states_{{"main", State::Wanted}}; ///< The start files call it.
};

} // namespace cairn
