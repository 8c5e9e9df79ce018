#include "recipe/memo.h"

#include "job/schema.h"

namespace cairn {

std::optional<std::string> findMemo(Store& store, const ActionKey& key) {
  const auto entry = orNothing(store.find(key)).value_or(std::nullopt);
  if (!entry || entry->refs.size() != 1)
    return std::nullopt;
  store.markUsed(key);
  return orNothing(loadContent(store, entry->refs.front()));
}

void keepMemo(Workspace& space, const ActionKey& key, std::string bytes) {
  const ObjectId id = space.pending.add(ObjectKind::Output, {.bytes = std::move(bytes)});
  space.pending.entries.push_back({key, {.refs = {id}}});
  llvm::consumeError(space.store.commit(std::exchange(space.pending, {})));
}

} // namespace cairn
