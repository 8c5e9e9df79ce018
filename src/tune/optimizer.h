// The passes that the whole program goes through.
//
//   merged IR -> simplify -+-> instrument -> (training) --+
//                          +------------------------------+-> specialize -> optimize -> split
#pragma once

#include "support/error.h"
#include "tune/findings.h"

namespace cairn::tune {

enum class FileKind : uint8_t { Program, MovableProgram, SharedLibrary };

/// Inlines small functions, so that each of their callers gets counters of its own.
Expected<std::string> simplify(StringRef merged, FileKind kind, bool isTrained);

/// Gives an object.
Expected<std::string> instrument(StringRef simplified);

enum class Level : uint8_t { O2, O3 };

struct Optimized {
  std::string object;
  std::vector<std::string> order; ///< Of the symbols that go first.
  std::vector<Specialization> specializations;
  std::vector<Piece> pieces;
  /// Each function as its source has it, for a guess at the heat of the original program.
  std::vector<Outline> outlines;

  static auto fields(auto& self) {
    return std::tie(self.object, self.order, self.specializations, self.pieces, self.outlines);
  }
};

/// `profile` is in LLVM's indexed format.
Expected<Optimized> optimize(StringRef simplified, std::optional<StringRef> profile, Level level);

} // namespace cairn::tune
