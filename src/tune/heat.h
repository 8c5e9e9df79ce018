// Estimates how a run's instructions spread over the pages of a program's code.
#pragma once

#include "support/error.h"
#include "tune/findings.h"

#include <llvm/ADT/StringMap.h>

namespace cairn::tune {

constexpr uint64_t pageSize = 4096;

/// Where the code of a linked file lies.
struct CodeMap {
  struct Range {
    uint64_t address = 0;
    uint64_t size = 0;
  };

  Range text;
  /// Empty if the file is stripped. Of several with one name, it has the largest.
  llvm::StringMap<Range> functions;

  static Expected<CodeMap> of(StringRef file);
};

struct Heat {
  std::vector<double> pages; ///< The instructions that run on each page of `.text`.

  /// The fewest pages that hold this share of them.
  size_t pagesCovering(double share) const;
  size_t pagesTouched() const;
};

Heat heatOf(const CodeMap& map, ArrayRef<Piece> pieces);

/// The functions of a program as its own build compiled them. One that has no symbol there is taken
/// to be inlined into its callers.
std::vector<Piece> guessPieces(const CodeMap& map, ArrayRef<Outline> outlines);

} // namespace cairn::tune
