// Ties the store's parts together, and decides what happens when one of them reports damage: a
// damaged index is rebuilt and the operation repeated; a damaged record is forgotten.
#include "store/store.h"

#include "store/collector.h"
#include "store/commit.h"
#include "store/damage.h"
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

  /// Hands an open record to `consume`. False if it is absent.
  Expected<bool> read(const Name& name, function_ref<Error(RecordReader&)> consume) {
    std::unique_ptr<RecordReader> reader = borrowReader();
    const llvm::scope_exit giveBack([&] {
      const std::lock_guard lock(mutex_);
      idleReader_ = std::move(reader);
    });
    for (std::optional<Location> failed;;) {
      CAIRN_ASSIGN(const auto location, withIndex([&] { return index.locate(name); }));
      if (!location)
        return false;
      auto pack = packs.openRecord(*reader, name, *location, RecordReader::Extent::Whole);
      if (isDamage(pack) && location != failed) {
        // The collector may have moved the record since the look-up.
        discard(std::move(pack));
        failed = location;
        continue;
      }
      Error error = pack ? consume(*reader) : pack.takeError();
      if (!error)
        return true;
      if (isDamage(error))
        discard(withIndex([&] { return forgetRecord(*this, name, *location); }));
      return error;
    }
  }

  Expected<std::optional<Object>> load(const Name& name) {
    std::optional<Object> object;
    CAIRN_TRY(read(name, [&](RecordReader& reader) {
                return reader.load().moveInto(object);
              }).takeError());
    return object;
  }

  Expected<bool> isOverLimit() const {
    if (maxBytes == 0)
      return false;
    CAIRN_ASSIGN(const WriterState state, packs.loadState());
    return exceedsLimit(totalBytes(state.packBytes));
  }

private:
  std::unique_ptr<RecordReader> borrowReader() {
    const std::lock_guard lock(mutex_);
    return idleReader_ ? std::move(idleReader_) : std::make_unique<RecordReader>();
  }

  std::mutex mutex_;
  std::unique_ptr<RecordReader> idleReader_;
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
  return impl_->read(Name::of(id), [&](RecordReader& reader) { return reader.stream(sink); });
}

bool Store::contains(const ObjectId& id) {
  return orNothing(impl_->withIndex([&] { return holdsObject(*impl_, id); })).value_or(false);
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

Error Store::trim() {
  CAIRN_ASSIGN(const bool over, impl_->isOverLimit());
  if (!over)
    return Error::success();
  CAIRN_ASSIGN(const std::optional<Lock> lock, impl_->folder.tryLockUpkeep());
  if (!lock)
    return Error::success();
  CAIRN_ASSIGN(const bool stillOver, impl_->isOverLimit());
  if (!stillOver)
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
      if (location.kind == ObjectKind::Output)
        usage.outputBytes += location.size;
      else if (location.kind == ObjectKind::Source)
        usage.sourceBytes += location.size;
    }));
    CAIRN_ASSIGN(usage.totalBytes, impl_->measure());
    return usage;
  });
}

} // namespace cairn
