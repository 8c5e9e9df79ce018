// Ties the store's parts together, and decides what happens when one of them reports damage: a
// damaged index is rebuilt and the operation repeated; a damaged record is forgotten.
#include "store/store.h"

#include "store/collector.h"
#include "store/commit.h"
#include "store/damage.h"
#include "store/loader.h"
#include "store/repair.h"
#include "support/serial.h"

#include <llvm/ADT/ScopeExit.h>

#include <atomic>

namespace cairn {

using namespace store;

namespace {

using Clock = std::chrono::steady_clock;

/// How long a command that the user gave waits for another process's upkeep.
constexpr std::chrono::seconds upkeepWait{20};
/// A job makes hundreds of look-ups, and must not wait for a hopeless repair in each.
constexpr std::chrono::seconds repairPause{10};

bool isDamage(Error& error) { return error.isA<Damage>(); }
template <class T> bool isDamage(Expected<T>& value) { return value.template errorIsA<Damage>(); }
void discard(Error error) { llvm::consumeError(std::move(error)); }
template <class T> void discard(Expected<T> value) { discard(value.takeError()); }

} // namespace

class Store::Impl : public Parts {
public:
  using Parts::Parts;

  /// Runs an operation for which Damage means the index.
  template <class Operation> auto withIndex(Operation operation) -> decltype(operation()) {
    auto result = operation();
    if (!isDamage(result) || Clock::now() < nextRepair_.load())
      return result;
    discard(std::move(result));
    // A holder of the lock may do the repair, so either way the operation gets another try.
    Expected<Lock> lock = folder.lockUpkeep(briefWait);
    if (!lock) {
      nextRepair_ = Clock::now() + repairPause;
      discard(std::move(lock));
      return operation();
    }
    return withIndexInUpkeep(operation);
  }

  /// The same for a holder of the upkeep lock.
  template <class Operation> auto withIndexInUpkeep(Operation operation) -> decltype(operation()) {
    auto result = operation();
    if (!isDamage(result))
      return result;
    discard(std::move(result));
    if (Error error = rebuildIndex(*this)) {
      nextRepair_ = Clock::now() + repairPause;
      return error;
    }
    return operation();
  }

  /// Repairs the index and forgets damaged records on the way.
  class MendingFinder : public Finder {
  public:
    explicit MendingFinder(Impl& store) : store_(store) {}

    Expected<std::optional<Location>> locate(const Name& name) const override {
      return store_.withIndex([&] { return store_.index.locate(name); });
    }
    void forget(const Name& name, const Location& location) const override {
      discard(store_.withIndex([&] { return forgetRecord(store_, name, location); }));
    }

  private:
    Impl& store_;
  };

  /// Runs `operation` with a loader and a finder. The loader's buffers serve the next one too.
  template <class Operation> auto read(Operation operation) {
    std::unique_ptr<Loader> loader = borrowLoader();
    const llvm::scope_exit giveBack([&] {
      loader->rest();
      const std::lock_guard lock(mutex_);
      idleLoader_ = std::move(loader);
    });
    return operation(*loader, MendingFinder(*this));
  }

  Expected<std::optional<Object>> load(const Name& name) {
    return read([&](Loader& loader, const Finder& finder) { return loader.load(name, finder); });
  }

  template <class Key> std::vector<std::optional<Object>> loadAll(ArrayRef<Key> keys) {
    const std::vector<Name> names = namesOf(keys);
    std::vector<std::optional<Object>> objects(names.size());
    const auto locations = orNothing(withIndex([&] { return index.locateAll(names); }));
    read([&](Loader& loader, const Finder& finder) {
      for (size_t i = 0; locations && i < names.size(); ++i)
        if (const std::optional<Location>& location = (*locations)[i])
          objects[i] = orNothing(loader.load(names[i], finder, location)).value_or(std::nullopt);
    });
    return objects;
  }

private:
  std::unique_ptr<Loader> borrowLoader() {
    const std::lock_guard lock(mutex_);
    return idleLoader_ ? std::move(idleLoader_) : std::make_unique<Loader>(packs);
  }

  std::mutex mutex_;
  std::unique_ptr<Loader> idleLoader_;
  std::atomic<Clock::time_point> nextRepair_{};
};

Store::Store(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Store::~Store() = default;

Expected<std::unique_ptr<Store>> Store::open(const std::string& folder, uint64_t maxBytes) {
  CAIRN_ASSIGN(Folder opened, Folder::open(folder));
  return std::unique_ptr<Store>(new Store(std::make_unique<Impl>(std::move(opened), maxBytes)));
}

Expected<std::optional<Object>> Store::load(const ObjectId& id) {
  return impl_->load(Name::of(id));
}

Expected<bool> Store::stream(const ObjectId& id, function_ref<Error(StringRef)> sink) {
  return impl_->read([&](Loader& loader, const Finder& finder) {
    return loader.stream(Name::of(id), finder, sink);
  });
}

bool Store::contains(const ObjectId& id) { return containsAll(id).front(); }

std::vector<bool> Store::containsAll(ArrayRef<ObjectId> ids) {
  const std::vector<Name> names = namesOf(ids);
  return orNothing(impl_->withIndex([&] { return holdsRecords(*impl_, names); }))
      .value_or(std::vector<bool>(ids.size()));
}

std::vector<std::optional<Object>> Store::loadAll(ArrayRef<ObjectId> ids) {
  return impl_->loadAll(ids);
}

std::vector<std::optional<Object>> Store::findAll(ArrayRef<ActionKey> keys) {
  return impl_->loadAll(keys);
}

Expected<std::optional<Object>> Store::find(const ActionKey& key) {
  return impl_->load(Name::of(key));
}

void Store::markUsed(ArrayRef<ActionKey> keys) { discard(impl_->uses.add(keys)); }

bool Store::hasAnchor(const Anchor& anchor) {
  const auto object = orNothing(find(anchor.key())).value_or(std::nullopt);
  const auto stored = object ? orNothing(decode<Anchor>(object->bytes)) : std::nullopt;
  return stored && anchor.content && stored->content == anchor.content &&
         stored->entries == anchor.entries && object->refs == anchor.objects;
}

std::optional<std::string> Store::hint(const HintKey& key) {
  return orNothing(impl_->withIndex([&] { return impl_->index.hint(key); })).value_or(std::nullopt);
}

Error Store::commit(const Batch& batch) {
  return impl_->withIndex([&] { return commitBatch(*impl_, batch); });
}

Expected<uint64_t> Store::excess() {
  if (impl_->maxBytes == 0)
    return 0;
  CAIRN_ASSIGN(const WriterState state, impl_->packs.loadState());
  return std::max(impl_->totalBytes(state.packBytes), impl_->maxBytes) - impl_->maxBytes;
}

Error Store::trim() {
  CAIRN_ASSIGN(uint64_t over, excess());
  if (over == 0)
    return Error::success();
  CAIRN_ASSIGN(const std::optional<Lock> lock, impl_->folder.tryLockUpkeep());
  if (!lock)
    return Error::success();
  CAIRN_ASSIGN(over, excess());
  if (over == 0)
    return Error::success();
  return impl_->withIndexInUpkeep([&] { return collectGarbage(*impl_, Compaction::AsNeeded); })
      .takeError();
}

Expected<CollectReport> Store::collect() {
  CAIRN_ASSIGN(const Lock lock, impl_->folder.lockUpkeep(upkeepWait));
  return impl_->withIndexInUpkeep([&] { return collectGarbage(*impl_, Compaction::Thorough); });
}

Expected<CheckReport> Store::check() {
  CAIRN_ASSIGN(const Lock lock, impl_->folder.lockUpkeep(upkeepWait));
  return checkRecords(*impl_);
}

Error Store::clear() {
  CAIRN_ASSIGN(const Lock lock, impl_->folder.lockUpkeep(upkeepWait));
  CAIRN_TRY(impl_->dropIndex());
  CAIRN_ASSIGN(const PackSizes packs, impl_->packs.list());
  for (const auto& [pack, size] : packs)
    CAIRN_TRY(removeFile(impl_->packs.path(pack)));
  CAIRN_TRY(impl_->uses.clear());
  return rebuildIndex(*impl_);
}

Expected<StoreUsage> Store::usage() {
  return impl_->withIndex([&]() -> Expected<StoreUsage> {
    StoreUsage usage;
    CAIRN_TRY(impl_->index.forEachRecord([&](const Name& name, const Location& location) {
      ++(name.space == Space::Entry ? usage.entries : usage.objects);
      (location.kind == ObjectKind::Output   ? usage.outputBytes
       : location.kind == ObjectKind::Source ? usage.sourceBytes
                                             : usage.metadataBytes) += location.size;
      usage.rawOutputBytes += location.outputSize;
    }));
    usage.indexBytes = fileSize(impl_->folder.index());
    CAIRN_ASSIGN(usage.totalBytes, impl_->measure());
    return usage;
  });
}

} // namespace cairn
