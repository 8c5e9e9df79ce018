// Readies the IR of one source file for the merge with the others.
#pragma once

#include "support/error.h"

#include <string>
#include <vector>

namespace cairn::tune {

struct ReadyPart {
  std::string bitcode;
  /// An object that only lists the file's constructors and destructors. It takes the place of the
  /// file's own object in the link, so they run in their old order. Empty if there are none.
  std::string stub;
  /// The words of its inline assembly. A symbol among them has a use that the IR does not show.
  std::vector<std::string> assemblyWords;
  std::vector<std::string> namedStatics; ///< Those of the words that name a static of the file.
  std::vector<uint64_t> symbols; ///< The `xxh3_64bits` of each name that it defines or declares.
};

/// `number` tells the parts of a program apart. Nothing if the file defines symbols in top-level
/// assembly, which could clash with another file's, or fills a section such as .init_array by hand.
/// The file's own uses of a symbol in `wrapped` escape --wrap, as they do under every linker but
/// lld.
Expected<std::optional<ReadyPart>> readyPart(StringRef bitcode, size_t number,
                                             ArrayRef<std::string> wrapped);

/// Gives an object, for a part that is bitcode and cannot be merged.
Expected<std::string> compileAlone(StringRef bitcode);

} // namespace cairn::tune
