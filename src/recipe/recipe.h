// A recipe is a link record with everything that it refers to loaded: all that it takes to build a
// program again, in whatever form.
#pragma once

#include "link/link_record.h"

namespace cairn {

struct Recipe {
  enum class InputKind : uint8_t { Object, Archive, SharedLibrary };
  friend constexpr InputKind lastOf(InputKind) { return InputKind::SharedLibrary; }

  struct Input {
    InputKind kind = InputKind::Object;
    std::string path; ///< As the linker spelled it.
    ObjectId content; ///< When it was linked.
    std::vector<LinkedPart> parts;
    std::vector<Recipe> library; ///< For a shared library, its own one recipe.

    static auto fields(auto& self) {
      return std::tie(self.kind, self.path, self.content, self.parts, self.library);
    }
  };

  Command link;
  /// Those that were made through cairn, at least in part. The others are plain files to the link.
  std::vector<Input> inputs;

  static auto fields(auto& self) { return std::tie(self.link, self.inputs); }
};

/// Fails, saying what to do, unless the file at `program` was linked through cairn.
Expected<Recipe> findRecipe(Workspace& space, const std::string& program);

/// A file that a part's compile read and that has changed since, if there is one.
std::optional<std::string> findChangedSource(Workspace& space, const LinkedPart::Compile& compile);

} // namespace cairn
