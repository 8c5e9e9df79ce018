// The content-addressed store and its action cache. It knows nothing of compilers.
#pragma once

#include "store/batch.h"

#include <memory>

namespace cairn {

struct StoreUsage {
  uint64_t totalBytes = 0; ///< All the files that count towards the limit.
  uint64_t outputBytes = 0;
  uint64_t sourceBytes = 0;
  uint64_t metadataBytes = 0;
  uint64_t indexBytes = 0;     ///< With the hints.
  uint64_t rawOutputBytes = 0; ///< What the outputs take as files.
  uint64_t objects = 0;
  uint64_t entries = 0;
};

struct CollectReport {
  uint64_t evictedEntries = 0;
  uint64_t freedBytes = 0;
};

struct CheckReport {
  uint64_t soundRecords = 0;
  uint64_t damagedRecords = 0;
  uint64_t droppedEntries = 0; ///< Those that led to a damaged or missing object.
};

/// Any number of threads and processes may use one store at once, and may be killed at any
/// moment. A Store must not be used across fork.
///
/// A read gives the bytes that were written, or "absent", or an error for "broken": never other
/// bytes, a crash or an endless wait, whatever has happened to the files. What a read finds broken
/// is forgotten, so that the next commit writes it afresh.
class Store {
public:
  /// Creates the folder, private to this user, if need be. A store that cannot be written opens
  /// for reading. `maxBytes` of 0 means no limit.
  static Expected<std::unique_ptr<Store>> open(const std::string& folder, uint64_t maxBytes);
  ~Store();

  Expected<std::optional<Object>> load(const ObjectId& id);
  /// Hands the object's bytes to `sink` in pieces. False if it is absent. After an error the
  /// pieces so far must be thrown away.
  Expected<bool> stream(const ObjectId& id, function_ref<Error(StringRef)> sink);
  bool contains(const ObjectId& id);

  /// Far faster than one by one. What is broken counts as absent.
  std::vector<std::optional<Object>> loadAll(ArrayRef<ObjectId> ids);
  std::vector<std::optional<Object>> findAll(ArrayRef<ActionKey> keys);
  std::vector<bool> containsAll(ArrayRef<ObjectId> ids);

  /// What the action cache holds under `key`.
  Expected<std::optional<Object>> find(const ActionKey& key);
  /// Moves entries to the back of the queue for eviction. It takes no lock.
  void markUsed(ArrayRef<ActionKey> keys);

  /// Whether committing this anchor, which has a `content`, would change nothing.
  bool hasAnchor(const Anchor& anchor);

  std::optional<std::string> hint(const HintKey& key);

  /// Every reference must be to an object in the batch or in the store.
  Error commit(const Batch& batch);

  /// By how many bytes the store is over its limit. Cheap.
  Expected<uint64_t> excess();
  /// Collects if the store is over its limit and nobody else is collecting. Cheap otherwise.
  Error trim();
  /// Evicts the least recently used entries until the store is within its limit, drops the
  /// objects that no entry leads to, and gives their space back.
  Expected<CollectReport> collect();
  /// Verifies every record against its id, drops what is damaged and rebuilds the index.
  Expected<CheckReport> check();
  Error clear();
  Expected<StoreUsage> usage();

private:
  class Impl;
  explicit Store(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

} // namespace cairn
