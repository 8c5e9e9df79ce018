#include "store/table_reader.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::store {

Expected<std::optional<std::string>> TableReader::get(StringRef key) {
  std::optional<std::string> value;
  CAIRN_TRY(read([&] { return find(key).moveInto(value); }));
  return value;
}

Expected<std::vector<std::optional<std::string>>> TableReader::getAll(ArrayRef<StringRef> keys) {
  std::vector<std::optional<std::string>> values(keys.size());
  CAIRN_TRY(read([&]() -> Error {
    for (size_t i = 0; i < keys.size(); ++i)
      CAIRN_TRY(find(keys[i]).moveInto(values[i]));
    return Error::success();
  }));
  return values;
}

Error TableReader::readRowsAfter(const std::string& key, RowRun& run) {
  constexpr size_t enoughBytes = 32 << 10;
  return read([&]() -> Error {
    run.rows.clear();
    run.bytes.Reset();
    for (std::string start = key; run.bytes.getBytesAllocated() < enoughBytes;) {
      StringRef next;
      CAIRN_ASSIGN(const ArrayRef<Node> leaf, descendTo(start, next));
      for (const Node& node : leaf) {
        if (run.rows.empty() && node.key <= key)
          continue;
        CAIRN_TRY(file_->expect(run.rows.empty() || node.key > run.rows.back().first));
        std::string large;
        if (node.page != 0)
          CAIRN_TRY(file_->readValue(node).moveInto(large));
        const StringRef value = node.page != 0 ? StringRef(large) : node.inlineValue;
        run.rows.emplace_back(node.key.copy(run.bytes), value.copy(run.bytes));
        if (run.bytes.getBytesAllocated() >= enoughBytes)
          break;
      }
      if (next.empty())
        break;
      CAIRN_TRY(file_->expect(next > start)); // A damaged tree must not lead in circles.
      start = next;
    }
    return Error::success();
  });
}

Expected<std::optional<std::string>> TableReader::find(StringRef key) {
  StringRef next;
  CAIRN_ASSIGN(const ArrayRef<Node> leaf, descendTo(key, next));
  const Node* node = llvm::partition_point(leaf, [&](const Node& each) { return each.key < key; });
  if (node == leaf.end() || node->key != key)
    return std::nullopt;
  return file_->readValue(*node);
}

Expected<ArrayRef<Node>> TableReader::descendTo(StringRef key, StringRef& next) {
  next = "";
  uint64_t number = snapshot_->table.root;
  for (size_t height = route_.size(); height > 0; --height) {
    Page& page = route_[height - 1];
    if (page.number != number)
      CAIRN_TRY(file_->readPage(number, height, page));
    if (height == 1)
      return page.nodes;
    const Node* above = std::partition_point(page.nodes.begin() + 1, page.nodes.end(),
                                             [&](const Node& node) { return node.key <= key; });
    if (above != page.nodes.end())
      next = above->key;
    number = std::prev(above)->page;
  }
  return ArrayRef<Node>();
}

void TableReader::adopt(const Snapshot& snapshot) {
  snapshot_ = snapshot;
  route_.resize(snapshot.table.depth);
  for (Page& page : route_)
    page.number = 0;
}

Error TableReader::followPath() {
  if (file_) {
    if (const auto status = statPath(path_); status && status->identity == identity_)
      return Error::success();
    file_.reset();
    snapshot_.reset();
  }
  CAIRN_ASSIGN(file_, PageFile::open(path_));
  identity_ = statFd(file_->fd()).value_or(FileStat{}).identity;
  return Error::success();
}

/// A header that is being written may look damaged for an instant.
Expected<Snapshots> TableReader::readSnapshots() const {
  for (int tries = 1; tries < 3; ++tries)
    if (const auto found = orNothing(file_->readSnapshots()))
      return *found;
  return file_->readSnapshots();
}

Error TableReader::read(function_ref<Error()> body) {
  constexpr int maxAttempts = 1000;
  const std::lock_guard lock(mutex_);
  CAIRN_TRY(followPath());
  // The last call's snapshot is tried first, so that a quiet table's header is read once a call.
  bool fromThisCall = !snapshot_;
  if (!snapshot_) {
    CAIRN_ASSIGN(const Snapshots first, readSnapshots());
    adopt(first.newest);
  }
  for (int attempts = 0; attempts < maxAttempts; ++attempts) {
    Error result = body();
    Expected<Snapshots> now = readSnapshots();
    if (now && (snapshot_ == now->newest || (fromThisCall && snapshot_ == now->previous)))
      return result;
    llvm::consumeError(std::move(result));
    if (!now)
      return now.takeError();
    adopt(now->newest);
    fromThisCall = true;
  }
  return systemError("cannot read " + path_, EBUSY);
}

} // namespace cairn::store
