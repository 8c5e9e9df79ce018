#include "jit/image_record.h"

#include "job/claim.h"
#include "recipe/scratch.h"

#include <llvm/Support/Endian.h>

namespace cairn::jit {

std::vector<ObjectId> referencesOf(const ImageRecord& record) {
  std::vector<ObjectId> ids = record.facts;
  ids.push_back(record.bodies);
  for (const ImageRecord::File& file : record.files)
    ids.push_back(file.content);
  return ids;
}

ActionKey imageKey(const Plan& plan, const ObjectId& jit) {
  return {Hasher("image")
              .add(jit)
              .add(encode(plan))
              .add(encode(variablesNamed({"LIBRARY_PATH", "LD_RUN_PATH"})))
              .finish()};
}

Expected<std::optional<std::string>> findChangedInput(Workspace& space, const Plan& plan,
                                                      const ActionKey& key,
                                                      const ImageRecord& record) {
  if (record.facts.size() != plan.links.size())
    return makeError("the facts of its links are not known");
  for (const auto& [link, id] : llvm::zip_equal(plan.links, record.facts)) {
    const auto facts = load<FactList>(space.store, id);
    if (!facts)
      return makeError("the store lacks the facts of a link");
    CAIRN_ASSIGN(const Visit visit, Visit::to(link.command.directory));
    const ActionKey owner{Hasher("image link").add(key).add(link.name).finish()};
    if (const auto changes = space.checker.findChanges(*facts, owner); !changes.empty())
      return changes.front().subject;
  }
  return std::nullopt;
}

std::optional<ImageRecord> findImage(Workspace& space, const Settings& settings, const Plan& plan,
                                     const ActionKey& key) {
  awaitBackground(settings.folder, key);
  if (settings.recache || settings.disable)
    return std::nullopt;
  auto record = find<ImageRecord>(space.store, key);
  if (!record || record->products.size() != plan.sources.size())
    return std::nullopt;
  if (const auto changed = orNothing(findChangedInput(space, plan, key, *record));
      !changed || *changed)
    return std::nullopt;
  space.store.markUsed(key);
  return record;
}

Expected<std::vector<runtime::Launch::File>> loadFiles(Store& store, const ImageRecord& record) {
  std::vector<runtime::Launch::File> files;
  for (const ImageRecord::File& file : record.files) {
    CAIRN_ASSIGN(std::string bytes, loadContent(store, file.content));
    files.push_back({file.name, std::move(bytes)});
  }
  return files;
}

void takeShortcuts(std::string& image, ArrayRef<Shortcut> shortcuts) {
  for (const Shortcut& shortcut : shortcuts)
    if (shortcut.offset + sizeof shortcut.distance <= image.size())
      llvm::support::endian::write32le(&image[shortcut.offset], shortcut.distance);
}

} // namespace cairn::jit
