#include "job/stored_fragments.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace cairn {
namespace {

ActionKey listKey(const ObjectId& object) { return {Hasher("fragment list").add(object).finish()}; }

} // namespace

void StoredFragments::setCompiler(ArrayRef<ProgramFile> files) {
  if (const auto contents = contentsOf(files, space_.digests))
    compiler_ = Digest::of(encode(*contents));
}

ActionKey StoredFragments::entryOf(const FragmentKey& key) const {
  return {Hasher("fragment").add(*compiler_).add(key).finish()};
}

std::vector<std::optional<std::string>> StoredFragments::findFragments(ArrayRef<FragmentKey> keys) {
  std::vector<std::optional<std::string>> found(keys.size());
  if (!mayReuse_ || !compiler_)
    return found;
  const auto entries =
      llvm::map_to_vector(keys, [&](const FragmentKey& key) { return entryOf(key); });
  for (auto [entry, object, bytes] :
       llvm::zip_equal(entries, space_.store.findAll(entries), found)) {
    if (object) {
      bytes = std::move(object->bytes);
      used_.push_back(entry);
    }
  }
  return found;
}

void StoredFragments::keep(Execution& execution) {
  FragmentYield yield = std::exchange(execution.fragments, {});
  if (!compiler_)
    return;
  space_.store.markUsed(used_);
  for (KeyedBytes& fresh : yield.fresh)
    space_.pending.entries.push_back({entryOf(fresh.key), {{}, std::move(fresh.bytes)}});
  if (!yield.list || execution.outputs.empty())
    return;
  for (FragmentList::Item& item : yield.list->items)
    item.key = {entryOf(item.key).digest}; // The name under which `show` finds it.

  space_.pending.entries.push_back(
      {listKey(objectId(execution.outputs.front().bytes)), toObject(*yield.list)});
}

std::optional<FragmentList> findFragmentList(Store& store, const ObjectId& object) {
  return find<FragmentList>(store, listKey(object));
}

} // namespace cairn
