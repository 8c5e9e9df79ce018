#include "store/repair.h"

#include "store/damage.h"
#include "store/renewal.h"
#include "store/table_audit.h"

namespace cairn::store {
namespace {

/// Every record whose head is sound.
Expected<Catalog> listHeads(Parts& parts, const PackSizes& packs) {
  std::vector<Catalog::Item> items;
  const auto list = [&](RecordReader& reader, const Location& location) {
    items.push_back({.name = reader.info().name, .location = location});
    return Error::success();
  };
  for (const auto& [pack, size] : packs)
    CAIRN_TRY(parts.packs.scan(pack, list).takeError());
  return Catalog(parts.packs, std::move(items));
}

class Check {
public:
  explicit Check(Parts& parts) : parts_(parts) {}

  Expected<CheckReport> run() {
    CAIRN_ASSIGN(Renewal renewal, Renewal::begin(parts_));
    CAIRN_ASSIGN(const bool isIndexDamaged, foundDamage(readIndex()));
    if (isIndexDamaged) {
      CAIRN_ASSIGN(Catalog heads, listHeads(parts_, renewal.closedPacks()));
      heads_.emplace(std::move(heads));
    }
    std::set<PackId> damagedPacks;
    for (const auto& [pack, size] : renewal.closedPacks()) {
      CAIRN_ASSIGN(damage_[pack], scan(pack));
      if (damage_[pack] > 0)
        damagedPacks.insert(pack);
    }
    CAIRN_TRY(countLostRecords(renewal.closedPacks()));
    for (const auto& [pack, count] : damage_)
      report_.damagedRecords += count;

    Catalog catalog(parts_.packs, std::move(sound_));
    CAIRN_ASSIGN(report_.droppedEntries, catalog.keepAll());
    CAIRN_TRY(renewal.finish(catalog, std::move(damagedPacks), 0));
    return report_;
  }

private:
  Error auditIndex() {
    CAIRN_ASSIGN(const Lock lock, parts_.folder.lockWriting());
    return auditWholeTable(parts_.folder.index());
  }

  Error readIndex() {
    CAIRN_TRY(auditIndex());
    CAIRN_ASSIGN(std::vector<Catalog::Item> items, itemsIn(parts_.index));
    indexed_.emplace(parts_.packs, std::move(items));
    return Error::success();
  }

  Error verify(const Name& name, const Location& location) {
    std::optional<Hasher> hasher;
    const auto begin = [&](ArrayRef<ObjectId> refs) { hasher = objectHasher(refs); };
    const auto add = [&](StringRef piece) {
      hasher->append(piece);
      return Error::success();
    };
    CAIRN_ASSIGN(
        const bool found,
        loader_.stream(name, CatalogFinder(indexed_ ? *indexed_ : *heads_), add, location, begin));
    if (!found || (name.space == Space::Object && Name::of(ObjectId{hasher->finish()}) != name))
      return damageIn(parts_.packs.path(location.pack));
    return Error::success();
  }

  Expected<uint64_t> scan(PackId pack) {
    return parts_.packs.scan(pack, [&](RecordReader& reader, const Location& location) -> Error {
      const Name& name = reader.info().name;
      // What a sound index does not list was evicted or replaced, and stays so.
      Catalog::Item* const listed = indexed_ ? indexed_->find(name) : nullptr;
      const bool isDead = indexed_ && (listed == nullptr || listed->location != location);
      if (isDead && reader.info().base) // Its base may rightly be gone.
        return Error::success();
      CAIRN_TRY(verify(name, location));
      ++report_.soundRecords;
      if (isDead)
        return Error::success();
      if (listed != nullptr)
        listed->kept = true;
      sound_.push_back({.name = name, .location = location});
      return Error::success();
    });
  }

  /// A scan cannot tell how many records a damaged stretch held, nor see those that were cut off.
  Error countLostRecords(const PackSizes& closed) {
    if (!indexed_)
      return Error::success();
    CAIRN_ASSIGN(const PackSizes present, parts_.packs.list());
    std::map<PackId, uint64_t> lost;
    for (const Catalog::Item& item : indexed_->items()) {
      const PackId pack = item.location.pack;
      if (present.contains(pack) && !closed.contains(pack))
        sound_.push_back(item); // It was committed during the check.
      else if (!item.kept)
        damage_[pack] = std::max(damage_[pack], ++lost[pack]);
    }
    return Error::success();
  }

  Parts& parts_;
  std::optional<Catalog> indexed_; ///< Nothing if the index is damaged. Kept means verified.
  std::optional<Catalog> heads_;   ///< Stands in for a damaged index, to find bases.
  Loader loader_{parts_.packs};
  std::vector<Catalog::Item> sound_;
  std::map<PackId, uint64_t> damage_;
  CheckReport report_;
};

} // namespace

Error rebuildIndex(Parts& parts) {
  CAIRN_TRY(parts.dropIndex());
  CAIRN_ASSIGN(Renewal renewal, Renewal::begin(parts));
  CAIRN_ASSIGN(Catalog catalog, listHeads(parts, renewal.closedPacks()));
  CAIRN_TRY(catalog.keepAll().takeError());
  return renewal.finish(catalog, {}, 0);
}

Expected<CheckReport> checkRecords(Parts& parts) { return Check(parts).run(); }

} // namespace cairn::store
