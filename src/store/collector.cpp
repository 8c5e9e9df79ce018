#include "store/collector.h"

#include "store/damage.h"
#include "store/renewal.h"
#include "support/serial.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace cairn::store {
namespace {

constexpr int maxRounds = 12;
constexpr uint64_t maxHintBytes = 512 << 20;
/// LMDB's header, and the pages that it copies on each commit.
constexpr uint64_t indexBaseBytes = 48 << 10;

/// What `bytes` of rows take in the index once commits have split its pages.
constexpr uint64_t inIndex(uint64_t bytes) { return bytes + bytes / 2; }

uint64_t minus(uint64_t a, uint64_t b) { return a - std::min(a, b); }

struct PackLoad {
  PackId id;
  uint64_t size;
  uint64_t live;

  double liveShare() const {
    return size == 0 ? 0 : static_cast<double>(live) / static_cast<double>(size);
  }
};

std::vector<PackLoad> emptiestFirst(Catalog& catalog, const PackSizes& packs) {
  std::map<PackId, uint64_t> live;
  for (const Catalog::Item& item : catalog.items())
    if (item.kept)
      live[item.location.pack] += item.location.size;
  std::vector<PackLoad> loads;
  for (const auto& [id, size] : packs)
    loads.push_back({id, size, live[id]});
  std::ranges::sort(loads, {},
                    [](const PackLoad& load) { return std::pair(load.liveShare(), load.id); });
  return loads;
}

class Round {
public:
  Round(Parts& parts, Compaction compaction, bool evict)
      : parts_(parts), compaction_(compaction), limit_(evict ? parts.maxBytes : UINT64_MAX) {}

  Error run() {
    CAIRN_ASSIGN(Renewal renewal, Renewal::begin(parts_));
    CAIRN_ASSIGN(Recency recency, parts_.uses.fold());
    CAIRN_ASSIGN(Catalog catalog, listRecords());
    besidePacks_ = parts_.folder.sideBytes() + indexBaseBytes;
    CAIRN_ASSIGN(const FileTime oldestHint, chooseHints());
    CAIRN_TRY(chooseEntries(catalog, recency));
    const std::vector<PackLoad> loads = emptiestFirst(catalog, renewal.closedPacks());
    if (Error error = renewal.finish(catalog, choosePacks(loads), oldestHint))
      return makeRoomAfter(std::move(error), loads);
    std::vector<uint64_t> tags;
    for (const Catalog::Item& item : catalog.items())
      if (item.kept && item.name.space == Space::Entry)
        tags.push_back(Recency::tagOf(item.name));
    recency.retain(std::move(tags));
    return parts_.uses.save(recency);
  }

  uint64_t evictedEntries() const { return evictedEntries_; }
  /// Whether packs that should be compacted had to wait for another round.
  bool leftWork() const { return leftWork_; }

private:
  /// Leaves out the records whose packs are gone or too short.
  Expected<Catalog> listRecords() {
    CAIRN_ASSIGN(std::vector<Catalog::Item> items, itemsIn(parts_.index));
    CAIRN_ASSIGN(PackSizes sizes, parts_.packs.list());
    std::erase_if(items, [&](const Catalog::Item& item) {
      return item.location.end() > sizes[item.location.pack];
    });
    return Catalog(parts_.packs, std::move(items));
  }

  /// The newest hints may take an eighth of the limit. Gives the time of the oldest that stays.
  Expected<FileTime> chooseHints() {
    std::vector<std::pair<FileTime, uint64_t>> hints;
    CAIRN_TRY(parts_.index.forEachHint([&](const Name&, const Hint& hint) {
      // LMDB gives whole pages to a value that takes more than half of one.
      const uint64_t size = rowOverhead + hint.bytes.size();
      hints.emplace_back(hint.time, size > 2000 ? llvm::alignTo(size, 4096) : inIndex(size));
      return Error::success();
    }));
    llvm::sort(hints, std::greater());
    uint64_t room = std::min(limit_ / 8, maxHintBytes);
    for (const auto& [time, size] : hints) {
      if (size > room)
        return time + 1;
      room -= size;
      besidePacks_ += size;
    }
    return 0;
  }

  /// Nothing if it is damaged, or if its file has gone or changed.
  Expected<std::optional<Anchor>> loadAnchor(Catalog& catalog, const Catalog::Item& item) {
    std::optional<Object> object;
    CAIRN_TRY(
        foundDamage(loader_.load(item.name, CatalogFinder(catalog)).moveInto(object)).takeError());
    const auto anchor = object ? orNothing(decode<Anchor>(object->bytes)) : std::nullopt;
    return anchor && anchor->holds() ? anchor : std::nullopt;
  }

  /// The anchored entries, then the others; each from the most recently used down.
  Expected<Catalog::Items> rankEntries(Catalog& catalog, const Recency& recency) {
    Catalog::Items entries;
    llvm::DenseSet<const Catalog::Item*> anchored;
    for (Catalog::Item& item : catalog.items()) {
      if (item.location.kind == ObjectKind::Anchor) {
        CAIRN_ASSIGN(const std::optional<Anchor> anchor, loadAnchor(catalog, item));
        if (!anchor)
          continue;
        anchored.insert(&item);
        for (const ActionKey& key : anchor->entries)
          anchored.insert(catalog.find(Name::of(key)));
      }
      if (item.name.space == Space::Entry)
        entries.push_back(&item);
    }
    std::vector<std::tuple<bool, FileTime, Catalog::Item*>> ranks;
    ranks.reserve(entries.size());
    for (Catalog::Item* entry : entries)
      ranks.emplace_back(anchored.contains(entry),
                         std::max(entry->location.time, recency.lastUse(entry->name)), entry);
    llvm::sort(ranks, std::greater());
    llvm::transform(ranks, entries.begin(), [](const auto& rank) { return std::get<2>(rank); });
    return entries;
  }

  Error chooseEntries(Catalog& catalog, const Recency& recency) {
    CAIRN_ASSIGN(const Catalog::Items queue, rankEntries(catalog, recency));
    const uint64_t budget = minus(limit_ / 100 * 85, besidePacks_);
    uint64_t spent = 0;
    evictedEntries_ = queue.size();
    for (Catalog::Item* entry : queue) {
      CAIRN_ASSIGN(const std::optional<Catalog::Items> added, catalog.keep(*entry));
      if (!added)
        continue;
      const uint64_t rowBytes = added->size() * inIndex(rowOverhead);
      uint64_t cost = rowBytes;
      for (const Catalog::Item* item : *added)
        cost += item->location.size;
      if (cost > budget - spent) {
        Catalog::release(*added);
        if (cost > budget) // It could never fit, and must not take all older entries with it.
          continue;
        break;
      }
      spent += cost;
      besidePacks_ += rowBytes;
      --evictedEntries_;
    }
    return Error::success();
  }

  std::set<PackId> choosePacks(ArrayRef<PackLoad> loads) {
    uint64_t total = besidePacks_;
    for (const PackLoad& load : loads)
      total += load.size;
    // Each collection and each killed writer closes a pack early.
    const auto isSmall = [&](const PackLoad& load) {
      return load.size < parts_.packs.targetSize() / 8;
    };
    const bool mergeSmall = llvm::count_if(loads, isSmall) >= 8;
    const uint64_t copyLimit = std::min(std::max(total / 8, 2 * parts_.packs.targetSize()),
                                        freeBytesAt(parts_.folder.packs()) / 2);
    std::set<PackId> retired;
    uint64_t copied = 0;
    for (const PackLoad& load : loads) {
      const bool needed = load.live < load.size && total > limit_ / 10 * 9;
      const bool worthwhile = compaction_ == Compaction::Thorough && load.liveShare() < 0.98;
      if (load.live != 0 && !needed && !worthwhile && !(mergeSmall && isSmall(load)))
        continue;
      if (!retired.empty() && copied + load.live > copyLimit) {
        leftWork_ = leftWork_ || needed || worthwhile;
        continue;
      }
      retired.insert(load.id);
      copied += load.live;
      total -= load.size - load.live;
    }
    return retired;
  }

  /// On a full disk there is no room for copies or a second index. Then the index and the emptiest
  /// packs go first, at the cost of the hints and perhaps of some results.
  Error makeRoomAfter(Error failure, ArrayRef<PackLoad> loads) const {
    bool full = false;
    failure =
        llvm::handleErrors(std::move(failure), [&](std::unique_ptr<llvm::ErrorInfoBase> info) {
          const int number = info->convertToErrorCode().value();
          full = number == ENOSPC || number == EDQUOT;
          return Error(std::move(info));
        });
    if (!full || limit_ == UINT64_MAX)
      return failure;
    llvm::consumeError(std::move(failure));
    uint64_t wanted = 2 * fileSize(parts_.folder.index()) + 2 * parts_.packs.targetSize();
    CAIRN_TRY(parts_.dropIndex());
    for (const PackLoad& load : loads) {
      if (load.live != 0 && wanted == 0)
        break;
      CAIRN_TRY(removeFile(parts_.packs.path(load.id)));
      wanted = minus(wanted, load.size);
    }
    return damageIn(parts_.folder.index());
  }

  Parts& parts_;
  const Compaction compaction_;
  const uint64_t limit_;     ///< None for a store that is within its limit.
  uint64_t besidePacks_ = 0; ///< What the other files will take.
  uint64_t evictedEntries_ = 0;
  bool leftWork_ = false;
  Loader loader_{parts_.packs};
};

} // namespace

Expected<CollectReport> collectGarbage(Parts& parts, Compaction compaction) {
  CAIRN_ASSIGN(const uint64_t before, parts.measure());
  CollectReport report;
  const bool evict = parts.exceedsLimit(before);
  for (int count = 0; count < maxRounds; ++count) {
    Round round(parts, compaction, evict);
    CAIRN_TRY(round.run());
    CAIRN_ASSIGN(const uint64_t after, parts.measure());
    report.evictedEntries += round.evictedEntries();
    report.freedBytes = minus(before, after);
    // Others do not collect while this process does, so what they have added is its business.
    if (!round.leftWork() && !(parts.exceedsLimit(after) && round.evictedEntries() > 0))
      break;
  }
  return report;
}

} // namespace cairn::store
