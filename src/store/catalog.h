// A list in memory of the store's records, on which upkeep marks those that the next index keeps.
#pragma once

#include "store/index.h"

#include <llvm/ADT/DenseMap.h>

namespace cairn::store {

class Catalog {
public:
  struct Item {
    Name name;
    bool kept = false;
    Location location;
  };
  using Items = std::vector<Item*>;

  /// Of several records of one name, the last committed counts.
  Catalog(const Packs& packs, std::vector<Item> items);

  /// In the order of their names.
  llvm::MutableArrayRef<Item> items() { return items_; }
  Item* find(const Name& name);

  /// Keeps `root` and all that it leads to, bases included, and gives the items that were not kept
  /// before. If any record on the way is missing or damaged, it changes nothing and gives nothing.
  Expected<std::optional<Items>> keep(Item& root);
  /// Keeps every item that is whole, and gives the number of entries that are not.
  Expected<uint64_t> keepAll();
  static void release(ArrayRef<Item*> items);

private:
  /// False if the record is damaged or leads to one that is not listed.
  Expected<bool> keepRefs(const Item& item, Items& added);

  const Packs& packs_;
  std::vector<Item> items_;
  /// A large store has tens of millions of references to follow, too many to search for.
  llvm::DenseMap<uint64_t, Item*> byPrefix_;
  RecordReader reader_;
  OpenPack pack_;
};

/// The records that the index lists.
Expected<std::vector<Catalog::Item>> itemsIn(Index& index);

class CatalogFinder : public Finder {
public:
  explicit CatalogFinder(Catalog& catalog) : catalog_(catalog) {}

  Expected<std::optional<Location>> locate(const Name& name) const override {
    const Catalog::Item* const item = catalog_.find(name);
    return item != nullptr ? std::optional(item->location) : std::nullopt;
  }

private:
  Catalog& catalog_;
};

} // namespace cairn::store
