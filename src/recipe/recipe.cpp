#include "recipe/recipe.h"

#include "job/keys.h"
#include "job/producers.h"
#include "recipe/scratch.h"

namespace cairn {
namespace {

/// `within` holds the files whose recipes lead here, since libraries may need each other.
Recipe expand(Store& store, LinkRecord record, std::vector<ObjectId>& within) {
  Recipe recipe{std::move(record.command)};
  for (const LinkRecord::Input& recorded : record.inputs) {
    Recipe::Input input{.path = recorded.path, .content = recorded.content};
    if (recorded.parts) {
      input.parts = partsOf(store, recorded);
      if (llvm::none_of(input.parts, [](const LinkedPart& part) { return part.compile; }))
        continue;
      if (!input.parts.front().member.empty())
        input.kind = Recipe::InputKind::Archive;
    } else {
      auto library = findLinkRecord(store, recorded.content, recorded.place);
      if (!library || llvm::is_contained(within, recorded.content))
        continue;
      input.kind = Recipe::InputKind::SharedLibrary;
      within.push_back(recorded.content);
      input.library.push_back(expand(store, std::move(*library), within));
      within.pop_back();
    }
    recipe.inputs.push_back(std::move(input));
  }
  return recipe;
}

} // namespace

Expected<Recipe> findRecipe(Workspace& space, const std::string& program) {
  CAIRN_ASSIGN(const FileDigest file, space.digests.of(program));
  auto record = findLinkRecord(space.store, file.content, placeOf(".", program));
  if (!record)
    return makeError(program + " was not linked through cairn, or has been changed since; link it "
                               "again with cairn before the compiler");
  std::vector within{file.content};
  return expand(space.store, std::move(*record), within);
}

std::optional<std::string> findChangedSource(Workspace& space, const LinkedPart::Compile& compile) {
  const auto facts = load<FactList>(space.store, compile.facts);
  const auto visit = orNothing(Visit::to(compile.command.directory));
  if (!facts || !visit)
    return compile.command.directory;
  for (const Change& change : space.checker.findChanges(*facts, quickKey(compile.command),
                                                        std::numeric_limits<size_t>::max()))
    if (isPathState(change.kind))
      return change.subject;
  return std::nullopt;
}

} // namespace cairn
