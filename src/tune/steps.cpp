#include "tune/steps.h"

#include "job/outputs.h"

namespace cairn::tune {

void Steps::announce(const Twine& text) { printError(("cairn: " + text + "\n").str()); }

std::optional<std::string> Steps::load(const ActionKey& key) {
  if (settings_.recache)
    return std::nullopt;
  const auto entry = orNothing(space_.store.find(key)).value_or(std::nullopt);
  if (!entry || entry->refs.size() != 1)
    return std::nullopt;
  space_.store.markUsed(key);
  return orNothing(loadContent(space_.store, entry->refs.front()));
}

void Steps::keep(const ActionKey& key, std::string bytes) {
  const ObjectId id = space_.pending.add(ObjectKind::Output, {.bytes = std::move(bytes)});
  space_.pending.entries.push_back({key, {.refs = {id}}});
  llvm::consumeError(space_.store.commit(std::exchange(space_.pending, {})));
}

} // namespace cairn::tune
