#include "jit/shelf.h"

namespace cairn::jit {

std::optional<std::string> Shelf::find(const ActionKey& key) {
  return std::move(findAll(key).front());
}

std::vector<std::optional<std::string>> Shelf::findAll(ArrayRef<ActionKey> keys) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::optional<Object>> stored(keys.size());
  if (!settings_.recache && !settings_.disable)
    stored = store_.findAll(keys);
  std::vector<std::optional<std::string>> found(keys.size());
  for (auto [key, object, bytes] : llvm::zip_equal(keys, stored, found)) {
    if (object) {
      bytes = std::move(object->bytes);
      used_.push_back(key);
    } else if (const auto waiting = waiting_.find(key); waiting != waiting_.end()) {
      bytes = waiting->second;
    }
  }
  return found;
}

void Shelf::put(const ActionKey& key, std::string bytes) {
  const std::scoped_lock lock(mutex_);
  waiting_[key] = std::move(bytes);
}

Expected<std::string> Shelf::findOrMake(const ActionKey& key,
                                        function_ref<Expected<std::string>()> make) {
  if (std::optional<std::string> bytes = find(key))
    return std::move(*bytes);
  CAIRN_ASSIGN(std::string bytes, make());
  put(key, bytes);
  return bytes;
}

void Shelf::flush(Batch more) {
  if (settings_.disable)
    return;
  std::unique_lock lock(mutex_);
  store_.markUsed(std::exchange(used_, {}));
  const size_t first = more.entries.size();
  for (const auto& [key, bytes] : waiting_)
    more.entries.push_back({key, {{}, bytes}});
  lock.unlock();
  if (more.empty() || llvm::errorToBool(store_.commit(more)))
    return;
  llvm::consumeError(store_.trim());
  if (settings_.recache)
    return;
  lock.lock();
  for (const Batch::NewEntry& entry : llvm::drop_begin(more.entries, first))
    waiting_.erase(entry.key);
}

void Shelf::count(Total total) {
  llvm::consumeError(
      Counters::update(settings_.folder, [&](Counters& counters) { counters.count(total); }));
}

} // namespace cairn::jit
