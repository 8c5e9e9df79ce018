// Makes one module of a program's sources.
//
// lld does the merge, in the program's own link: only a linker knows which definition prevails, and
// which symbols the other objects, the libraries and the flags can see. The rest become internal.
#pragma once

#include "tune/linker.h"

namespace cairn::tune {

bool isBitcode(StringRef bytes);

struct Source {
  PartIndex index;
  std::optional<std::string> bitcode; ///< Nothing for a part that is linked as it is.
};

struct Merged {
  std::string bitcode;
  /// What is linked beside the module's object: stubs, and the parts that are linked as they are.
  std::vector<StandIn> rest;
  std::vector<std::string> untouched; ///< The names of the latter.
  uint32_t files = 0;                 ///< In the module.
  /// The link's other files decide which symbols stay visible.
  std::vector<std::string> filesRead;
  std::vector<ObjectId> contentsRead;

  static auto fields(auto& self) {
    return std::tie(self.bitcode, self.rest, self.untouched, self.files, self.filesRead,
                    self.contentsRead);
  }
};

/// `sources` are in the order of the link. `wrapped` is as for `readyPart`.
Expected<Merged> merge(std::vector<Source> sources, Inputs& inputs, Linker& linker,
                       ArrayRef<std::string> wrapped);

} // namespace cairn::tune
