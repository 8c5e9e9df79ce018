#include "store/catalog.h"

#include "store/damage.h"

namespace cairn::store {
namespace {

/// Without the top bit, since DenseMap reserves the highest keys.
uint64_t prefixOf(const Name& name) { return readStruct<uint64_t>(bytesOf(name)) >> 1; }

bool byNameThenNewest(const Catalog::Item& a, const Catalog::Item& b) {
  if (const auto order = bytesOf(a.name).compare(bytesOf(b.name)); order != 0)
    return order < 0;
  return std::tie(a.location.time, a.location.pack, a.location.offset) >
         std::tie(b.location.time, b.location.pack, b.location.offset);
}

} // namespace

Catalog::Catalog(const Packs& packs, std::vector<Item> items)
    : packs_(packs), items_(std::move(items)) {
  if (!std::ranges::is_sorted(items_, byNameThenNewest))
    std::ranges::sort(items_, byNameThenNewest);
  items_.erase(std::ranges::unique(items_, {}, &Item::name).begin(), items_.end());
  byPrefix_.reserve(items_.size());
  for (Item& item : items_)
    byPrefix_.try_emplace(prefixOf(item.name), &item);
}

Catalog::Item* Catalog::find(const Name& name) {
  Item* const first = byPrefix_.lookup(prefixOf(name));
  if (first == nullptr || first->name == name)
    return first;
  const auto found = std::ranges::lower_bound(items_, name, {}, &Item::name);
  return found != items_.end() && found->name == name ? &*found : nullptr;
}

Expected<std::optional<Catalog::Items>> Catalog::keep(Item& root) {
  Items added;
  if (!std::exchange(root.kept, true))
    added.push_back(&root);
  for (size_t next = 0; next < added.size(); ++next) {
    CAIRN_ASSIGN(const bool whole, keepRefs(*added[next], added));
    if (!whole) {
      release(added);
      return std::nullopt;
    }
  }
  return added;
}

Expected<uint64_t> Catalog::keepAll() {
  // In the order of the packs, so that each is opened once and read from start to end.
  std::vector<std::tuple<PackId, uint64_t, Item*>> places;
  places.reserve(items_.size());
  for (Item& item : items_)
    if (item.location.hasDependencies)
      places.emplace_back(item.location.pack, item.location.offset, &item);
    else
      item.kept = true;
  llvm::sort(places);
  uint64_t brokenEntries = 0;
  for (const auto& [pack, offset, item] : places) {
    CAIRN_ASSIGN(const std::optional<Items> added, keep(*item));
    brokenEntries += !added && item->name.space == Space::Entry ? 1 : 0;
  }
  return brokenEntries;
}

void Catalog::release(ArrayRef<Item*> items) {
  for (Item* item : items)
    item->kept = false;
}

Expected<bool> Catalog::keepRefs(const Item& item, Items& added) {
  if (!item.location.hasDependencies)
    return true;
  CAIRN_ASSIGN(const bool damaged,
               foundDamage(packs_.openRecord(reader_, pack_, item.name, item.location,
                                             RecordReader::Extent::Head)));
  if (damaged)
    return false;
  for (const Name& name : reader_.info().dependencies()) {
    Item* const target = find(name);
    if (target == nullptr)
      return false;
    if (!std::exchange(target->kept, true))
      added.push_back(target);
  }
  return true;
}

Expected<std::vector<Catalog::Item>> itemsIn(Index& index) {
  std::vector<Catalog::Item> items;
  CAIRN_TRY(index.forEachRecord([&](const Name& name, const Location& location) {
    items.push_back({.name = name, .location = location});
  }));
  return items;
}

} // namespace cairn::store
