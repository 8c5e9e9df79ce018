// The objects and archives that a link names, and their bytes.
#pragma once

#include "recipe/recipe.h"

#include <map>

namespace cairn::tune {

/// An object file, or one member of an archive.
struct PartIndex {
  uint32_t input = 0;
  uint32_t part = 0;

  auto operator<=>(const PartIndex&) const = default;
  static auto fields(auto& self) { return std::tie(self.input, self.part); }
};

class Inputs {
public:
  /// Fails unless the file at `program` was linked through cairn. Shared libraries, archives that
  /// cairn had no part in, and files that only a linker script names are not among the inputs.
  static Expected<Inputs> of(Workspace& space, const std::string& program);

  const Recipe& recipe() const { return recipe_; }
  ArrayRef<Recipe::Input> all() const { return recipe_.inputs; }
  /// The paths of the link's other objects and libraries, as far as its record has them.
  ArrayRef<std::string> others() const { return others_; }
  bool isArchive(size_t input) const { return all()[input].kind == Recipe::InputKind::Archive; }
  const LinkedPart& operator[](PartIndex index) const {
    return all()[index.input].parts[index.part];
  }
  /// "libfoo.a(bar.o)"
  std::string nameOf(PartIndex index) const;

  /// As it was linked, with objects for any tickets. A thin archive comes with its members in it.
  Expected<StringRef> bytesOf(size_t input);
  Expected<StringRef> bytesOf(PartIndex index);

private:
  Inputs(Recipe recipe, Store& store) : recipe_(std::move(recipe)), store_(store) {}

  bool has(StringRef path) const;
  void gatherThinArchives();
  Error addUnrecorded(const LinkRecord& record, FileDigests& digests);
  Expected<std::string> read(const Recipe::Input& input) const;

  Recipe recipe_;
  Store& store_;
  std::vector<std::string> others_;
  std::map<size_t, std::string> bytes_;
};

} // namespace cairn::tune
