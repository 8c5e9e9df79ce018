#include "store/renewal.h"

#include "store/damage.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::store {
namespace {

/// Copies records to the end of a pack, in few and large writes.
class PackCopier {
public:
  explicit PackCopier(OpenPack pack) : pack_(std::move(pack)) {}

  uint64_t size() const { return size_; }

  /// Moves `location` to the copy.
  Error add(const OpenPack& source, Location& location) {
    constexpr uint64_t bufferSize = 256 << 10;
    for (uint64_t at = location.offset; at < location.end();) {
      const size_t held = buffer_.size(), count = std::min(location.end() - at, bufferSize - held);
      buffer_.resize(held + count);
      // If the source has been cut short the copy has zeros, and fails its checksum when read.
      CAIRN_TRY(readAt(source.fd.get(), source.path, at, {&buffer_[held], count}).takeError());
      at += count;
      if (buffer_.size() == bufferSize)
        CAIRN_TRY(flush());
    }
    location.pack = pack_.id;
    location.offset = size_;
    size_ += location.size;
    return Error::success();
  }

  Error flush() {
    CAIRN_TRY(writeAll(pack_.fd.get(), buffer_, pack_.path));
    buffer_.clear();
    return Error::success();
  }

private:
  OpenPack pack_;
  std::string buffer_;
  uint64_t size_ = 0;
};

/// Fills a new table in transactions of bounded size.
class TableFiller {
public:
  explicit TableFiller(std::string path) : path_(std::move(path)) {}

  Error add(Row row) {
    bytes_ += row.key.size() + row.value.size();
    rows_.push_back(std::move(row));
    return bytes_ < (2 << 20) ? Error::success() : flush();
  }

  Error flush() {
    bytes_ = 0;
    return putRows(path_, std::exchange(rows_, {}), RowOrder::Appended);
  }

private:
  std::string path_;
  std::vector<Row> rows_;
  size_t bytes_ = 0;
};

} // namespace

Expected<Renewal> Renewal::begin(Parts& parts) {
  CAIRN_ASSIGN(const Lock lock, parts.folder.lockWriting());
  CAIRN_ASSIGN(WriterState state, parts.packs.loadState());
  state.openPack = PackId::None;
  CAIRN_TRY(parts.packs.saveState(state));
  CAIRN_ASSIGN(PackSizes closed, parts.packs.list());
  return Renewal(parts, std::move(closed));
}

Error Renewal::finish(Catalog& catalog, std::set<PackId> retired, FileTime oldestHint) {
  Error error = [&]() -> Error {
    CAIRN_TRY(copyKeptRecords(catalog, retired));
    CAIRN_TRY(writeIndex(catalog, oldestHint));
    return switchIndex(catalog, retired);
  }();
  if (error) {
    llvm::consumeError(removeFile(parts_.folder.newIndex()));
    for (const PackId pack : copies_)
      llvm::consumeError(removeFile(parts_.packs.path(pack)));
    return error;
  }
  for (const PackId pack : retired)
    CAIRN_TRY(removeFile(parts_.packs.path(pack)));
  return recount();
}

Error Renewal::copyKeptRecords(Catalog& catalog, const std::set<PackId>& retired) {
  std::vector<Location*> moving;
  for (Catalog::Item& item : catalog.items())
    if (item.kept && retired.contains(item.location.pack))
      moving.push_back(&item.location);
  llvm::sort(moving, [](const Location* a, const Location* b) {
    return std::tie(a->pack, a->offset) < std::tie(b->pack, b->offset);
  });
  OpenPack source;
  std::optional<PackCopier> copier;
  for (Location* location : moving) {
    if (source.id != location->pack) {
      CAIRN_ASSIGN(source, parts_.packs.open(location->pack));
    }
    if (!copier || copier->size() + location->size > parts_.packs.targetSize()) {
      if (copier)
        CAIRN_TRY(copier->flush());
      CAIRN_ASSIGN(OpenPack target, parts_.packs.create());
      copies_.insert(target.id);
      copier.emplace(std::move(target));
    }
    CAIRN_TRY(copier->add(source, *location));
  }
  return copier ? copier->flush() : Error::success();
}

Error Renewal::writeIndex(Catalog& catalog, FileTime oldestHint) {
  const std::string path = parts_.folder.newIndex();
  CAIRN_TRY(createTable(path));
  TableFiller filler(path);
  for (const Catalog::Item& item : catalog.items())
    if (item.kept)
      CAIRN_TRY(filler.add(recordRow(item.name, item.location)));
  // Damage in the old index only ends the hints early. It must not be taken for the filler's.
  Error writing = Error::success();
  llvm::consumeError(parts_.index.forEachHint([&](const Name& name, const Hint& hint) {
    if (!writing && hint.time >= oldestHint)
      writing = filler.add(hintRow(name, hint));
    return Error::success();
  }));
  CAIRN_TRY(std::move(writing));
  CAIRN_TRY(filler.flush());
  // Renaming over a file makes ext4 write the new one out. Better now than under the lock.
  CAIRN_ASSIGN(const Fd fd, openFile(path, O_RDONLY));
  ::sync_file_range(fd.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  return Error::success();
}

/// The rows for what has been committed since `begin`. Those records may refer to objects that were
/// not to be kept; such objects stay after all, and so do their packs.
Expected<std::vector<Row>> Renewal::laterCommits(Catalog& catalog, std::set<PackId>& retired) {
  std::vector<Row> revived, committed;
  const auto visit = [&](RecordReader& reader, const Location& location) -> Error {
    for (const Name& name : reader.info().dependencies()) {
      Catalog::Item* const item = catalog.find(name);
      if (item == nullptr)
        continue;
      CAIRN_ASSIGN(const std::optional<Catalog::Items> added, catalog.keep(*item));
      for (const Catalog::Item* needed : added.value_or(Catalog::Items())) {
        revived.push_back(recordRow(needed->name, needed->location));
        retired.erase(needed->location.pack);
      }
    }
    committed.push_back(recordRow(reader.info().name, location));
    return Error::success();
  };
  CAIRN_ASSIGN(const PackSizes packs, parts_.packs.list());
  for (const auto& [pack, size] : packs)
    if (!closed_.contains(pack) && !copies_.contains(pack))
      CAIRN_TRY(parts_.packs.scan(pack, visit).takeError());
  std::ranges::move(committed, std::back_inserter(revived));
  return revived;
}

Error Renewal::switchIndex(Catalog& catalog, std::set<PackId>& retired) {
  CAIRN_ASSIGN(const Lock lock, parts_.folder.lockWriting());
  CAIRN_ASSIGN(const std::vector<Row> rows, laterCommits(catalog, retired));
  if (!rows.empty())
    CAIRN_TRY(putRows(parts_.folder.newIndex(), rows));
  return renameFile(parts_.folder.newIndex(), parts_.folder.index());
}

Error Renewal::recount() {
  CAIRN_ASSIGN(const Lock lock, parts_.folder.lockWriting());
  CAIRN_ASSIGN(WriterState state, parts_.packs.loadState());
  CAIRN_ASSIGN(state.packBytes, parts_.packs.totalBytes());
  return parts_.packs.saveState(state);
}

} // namespace cairn::store
