// What the JIT keeps in the store: objects and outlines, each under the key of its input. Writes
// wait in memory for a moment when the program does not.
#pragma once

#include "job/counters.h"
#include "job/settings.h"
#include "store/store.h"

#include <mutex>

namespace cairn::jit {

/// For any thread.
class Shelf {
public:
  /// `jit` is the content id of this program.
  Shelf(Store& store, const Settings& settings, const ObjectId& jit)
      : store_(store), settings_(settings), jit_(jit) {}

  Store& store() const { return store_; }
  /// Starts the key of something that this program makes.
  Hasher hasher(StringRef purpose) const { return Hasher(purpose).add(jit_); }

  std::optional<std::string> find(const ActionKey& key);
  std::vector<std::optional<std::string>> findAll(ArrayRef<ActionKey> keys);
  void put(const ActionKey& key, std::string bytes);
  Expected<std::string> findOrMake(const ActionKey& key,
                                   function_ref<Expected<std::string>()> make);

  /// Writes what waits, together with `more`. A store that fails only forgets.
  void flush(Batch more = {});
  void count(Total total);

private:
  Store& store_;
  const Settings& settings_;
  ObjectId jit_;
  std::mutex mutex_;
  std::map<ActionKey, std::string> waiting_;
  std::vector<ActionKey> used_;
};

} // namespace cairn::jit
