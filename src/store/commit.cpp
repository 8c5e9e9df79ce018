#include "store/commit.h"

#include "store/damage.h"
#include "store/packer.h"
#include "store/table_audit.h"
#include "support/serial.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include <unistd.h>

namespace cairn::store {
namespace {

uint64_t currentBoot() {
  static const uint64_t boot = [] {
    const Fd fd(::open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC));
    std::array<char, 36> id{};
    std::ignore = ::read(fd.get(), id.data(), id.size());
    return checksum({id.data(), id.size()});
  }();
  return boot;
}

/// The index is never synced, so after a power cut it may be any mix of old and new pages. The
/// first writer of each boot looks it over.
Expected<WriterState> beginWriting(const Parts& parts) {
  CAIRN_ASSIGN(WriterState state, parts.packs.loadState());
  if (state.boot != currentBoot()) {
    CAIRN_TRY(auditWholeTable(parts.folder.index()));
    state.boot = currentBoot();
    CAIRN_TRY(parts.packs.saveState(state));
  }
  return state;
}

class Commit {
public:
  Commit(Parts& parts, const Batch& batch) : parts_(parts), batch_(batch), packer_(parts) {
    std::set<ObjectId> seen;
    for (const Batch::NewObject& object : batch.objects)
      if (seen.insert(object.id).second)
        objects_.push_back({&object});
  }

  Error run() {
    CAIRN_TRY(packAbsentObjects());
    std::vector<EncodedRecord> entries = packEntries();
    std::vector<Row> rows = hintRows();
    if (llvm::none_of(objects_, [](const Pending& each) { return each.record.has_value(); }) &&
        entries.empty() && rows.empty() && batch_.amendments.empty())
      return Error::success();

    CAIRN_ASSIGN(const Lock lock, parts_.folder.lockWriting());
    CAIRN_ASSIGN(WriterState state, beginWriting(parts_));
    // A collection may have ended since the first look. None can end while the lock is held.
    CAIRN_TRY(packAbsentObjects());
    CAIRN_TRY(replaceOrphans());
    CAIRN_TRY(amend(entries));
    CAIRN_TRY(checkReferences());
    std::vector<EncodedRecord> records;
    for (Pending& each : objects_)
      if (each.record)
        records.push_back(std::move(*each.record));
    // Entries come last, so that a torn batch has none whose objects are missing.
    std::ranges::move(entries, std::back_inserter(records));
    if (!records.empty()) {
      CAIRN_ASSIGN(const std::vector<Location> locations, parts_.packs.append(state, records));
      for (const auto [record, location] : llvm::zip_equal(records, locations))
        rows.push_back(recordRow(record.info.name, location));
    }
    return putRows(parts_.folder.index(), rows);
  }

private:
  struct Pending {
    const Batch::NewObject* object;
    std::optional<EncodedRecord> record; ///< Nothing if the store holds it.
  };

  /// Of two records of one name the later wins a rebuild, even within a batch.
  RecordInfo stamp(const Name& name, ObjectKind kind) { return {name, kind, time_++}; }

  EncodedRecord pack(const Batch::NewObject& object, const Kinship& kinship) {
    RecordInfo info = stamp(Name::of(object.id), object.kind);
    return batch_.packing == Packing::Fast ? packer_.packFast(std::move(info), object.object)
                                           : packer_.pack(std::move(info), object.object, kinship);
  }

  /// An object that is held is never written again, so that bases cannot form a circle.
  Error packAbsentObjects() {
    std::vector<Name> names;
    names.reserve(objects_.size());
    for (const Pending& each : objects_)
      names.push_back(Name::of(each.object->id));
    CAIRN_ASSIGN(const std::vector<bool> held, holdsRecords(parts_, names));
    for (size_t i = 0; i < objects_.size(); ++i) {
      auto& [object, record] = objects_[i];
      if (held[i])
        record.reset();
      else if (!record)
        record = pack(*object, object->kinship);
    }
    return Error::success();
  }

  std::vector<EncodedRecord> packEntries() {
    std::vector<EncodedRecord> entries;
    entries.reserve(batch_.entries.size() + batch_.anchors.size());
    for (const Batch::NewEntry& entry : batch_.entries)
      entries.push_back(
          packer_.pack(stamp(Name::of(entry.key), ObjectKind::Metadata), entry.value));
    for (const Anchor& anchor : batch_.anchors)
      entries.push_back(packer_.pack(stamp(Name::of(anchor.key()), ObjectKind::Anchor),
                                     {anchor.objects, encode(anchor)}));
    return entries;
  }

  /// A damaged entry counts as absent, and is replaced.
  Error amend(std::vector<EncodedRecord>& entries) {
    Loader loader(parts_.packs);
    for (const auto& [key, amend] : batch_.amendments) {
      const Name name = Name::of(key);
      const auto [place, isNew] = amended_.try_emplace(name);
      if (isNew) {
        CAIRN_ASSIGN(const std::optional<Location> location, parts_.index.locate(name));
        if (location) {
          Error error =
              loader.load(name, IndexFinder(parts_.index), location).moveInto(place->second);
          CAIRN_TRY(foundDamage(std::move(error)).takeError());
        }
      }
      place->second = amend(std::move(place->second));
    }
    // Another writer may have stamped one of these names since this commit began.
    time_ = std::max(time_, currentFileTime());
    for (const auto& [name, value] : amended_)
      entries.push_back(packer_.pack(stamp(name, ObjectKind::Metadata), *value));
    return Error::success();
  }

  std::vector<Row> hintRows() {
    std::vector<Row> rows;
    const std::vector<Batch::NewHint> families = packer_.changedFamilies();
    for (const auto& [key, bytes] : llvm::concat<const Batch::NewHint>(batch_.hints, families))
      rows.push_back(bytes.size() > maxHintSize ? forgottenRow(Name::of(key))
                                                : hintRow(Name::of(key), {time_++, bytes}));
    return rows;
  }

  /// A delta whose base has just been evicted must do without.
  Error replaceOrphans() {
    for (auto& [object, record] : objects_) {
      if (!record || !record->info.base)
        continue;
      CAIRN_ASSIGN(const std::vector<bool> held, holdsRecords(parts_, *record->info.base));
      if (!held.front())
        record = pack(*object, {});
    }
    return Error::success();
  }

  Error checkReferences() {
    std::set<ObjectId> outside;
    for (const auto& [object, record] : objects_)
      if (record)
        outside.insert(object->object.refs.begin(), object->object.refs.end());
    for (const Batch::NewEntry& entry : batch_.entries)
      outside.insert(entry.value.refs.begin(), entry.value.refs.end());
    for (const auto& [name, value] : amended_)
      outside.insert(value->refs.begin(), value->refs.end());
    for (const Anchor& anchor : batch_.anchors)
      outside.insert(anchor.objects.begin(), anchor.objects.end());
    for (const Pending& each : objects_)
      outside.erase(each.object->id);
    CAIRN_ASSIGN(const auto locations, parts_.index.locateAll(namesOf(outside)));
    for (const auto [id, location] : llvm::zip_equal(outside, locations))
      if (!location)
        return makeError("cannot store a reference to cairn://" + id.digest.hex() +
                         ", which is not in the store; it may just have been evicted");
    return Error::success();
  }

  Parts& parts_;
  const Batch& batch_;
  FileTime time_ = currentFileTime();
  Packer packer_;
  std::vector<Pending> objects_;
  std::map<Name, std::optional<Object>> amended_;
};

} // namespace

Error commitBatch(Parts& parts, const Batch& batch) { return Commit(parts, batch).run(); }

Expected<std::vector<bool>> holdsRecords(Parts& parts, ArrayRef<Name> names) {
  CAIRN_ASSIGN(const auto locations, parts.index.locateAll(names));
  PackSizes sizes;
  const auto isCovered = [&](const Location& location) {
    uint64_t& size = sizes[location.pack];
    if (size < location.end())
      size = fileSize(parts.packs.path(location.pack));
    return size >= location.end();
  };
  std::vector<bool> held(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    // A pack that has just gone was compacted if the index has changed its mind as well.
    std::optional<Location> location = locations[i], previous;
    while (location && location != previous && !isCovered(*location)) {
      previous = location;
      CAIRN_ASSIGN(location, parts.index.locate(names[i]));
    }
    held[i] = location && location != previous;
  }
  return held;
}

Error forgetRecord(Parts& parts, const Name& name, const Location& location) {
  CAIRN_ASSIGN(const Lock lock, parts.folder.lockWriting());
  CAIRN_TRY(beginWriting(parts).takeError());
  CAIRN_ASSIGN(const std::optional<Location> current, parts.index.locate(name));
  return current == location ? putRows(parts.folder.index(), forgottenRow(name)) : Error::success();
}

} // namespace cairn::store
