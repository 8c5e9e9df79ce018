#include "store/commit.h"

#include "store/table_audit.h"
#include "support/serial.h"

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
  Commit(Parts& parts, const Batch& batch) : parts_(parts), batch_(batch) {}

  Error run() {
    CAIRN_TRY(encodeAbsentObjects());
    for (const Batch::NewEntry& entry : batch_.entries)
      entries_.push_back(
          encoder_.encode(Name::of(entry.key), ObjectKind::Metadata, nextTime(), entry.value));
    for (const Anchor& anchor : batch_.anchors)
      entries_.push_back(encoder_.encode(Name::of(anchor.key()), ObjectKind::Anchor, nextTime(),
                                         {anchor.objects, encode(anchor)}));
    for (const Batch::NewHint& hint : batch_.hints)
      rows_.push_back(hint.bytes.size() > maxHintSize
                          ? forgottenRow(Name::of(hint.key))
                          : hintRow(Name::of(hint.key), {nextTime(), hint.bytes}));
    if (records_.empty() && entries_.empty() && rows_.empty())
      return Error::success();

    CAIRN_ASSIGN(const Lock lock, parts_.folder.lockWriting());
    CAIRN_ASSIGN(WriterState state, beginWriting(parts_));
    // A collection may have ended since the first look. None can end while the lock is held.
    CAIRN_TRY(encodeAbsentObjects());
    // Entries come last, so that a torn batch has none whose objects are missing.
    std::ranges::move(entries_, std::back_inserter(records_));
    CAIRN_TRY(checkReferences());
    if (!records_.empty()) {
      CAIRN_ASSIGN(const std::vector<Location> locations, parts_.packs.append(state, records_));
      for (size_t i = 0; i < records_.size(); ++i)
        rows_.push_back(recordRow(records_[i].info.name, locations[i]));
    }
    return putRows(parts_.folder.index(), rows_);
  }

private:
  /// Of two records of one name the later wins a rebuild, even within a batch.
  FileTime nextTime() { return time_++; }

  Error encodeAbsentObjects() {
    for (const Batch::NewObject& object : batch_.objects) {
      if (encoded_.contains(object.id))
        continue;
      CAIRN_ASSIGN(const bool held, holdsObject(parts_, object.id));
      if (held)
        continue;
      encoded_.insert(object.id);
      records_.push_back(
          encoder_.encode(Name::of(object.id), object.kind, nextTime(), object.object));
    }
    return Error::success();
  }

  Error checkReferences() {
    std::vector<Name> outside;
    for (const EncodedRecord& record : records_)
      for (const ObjectId& ref : record.info.refs)
        if (!encoded_.contains(ref))
          outside.push_back(Name::of(ref));
    std::ranges::sort(outside);
    CAIRN_ASSIGN(const std::optional<Name> absent, parts_.index.firstAbsent(outside));
    if (absent)
      return makeError("cannot store a reference to cairn://" + absent->digest.hex() +
                       ", which is not in the store; it may just have been evicted");
    return Error::success();
  }

  Parts& parts_;
  const Batch& batch_;
  FileTime time_ = currentFileTime();
  RecordEncoder encoder_;
  std::set<ObjectId> encoded_;
  std::vector<EncodedRecord> records_;
  std::vector<EncodedRecord> entries_;
  std::vector<Row> rows_;
};

} // namespace

Error commitBatch(Parts& parts, const Batch& batch) { return Commit(parts, batch).run(); }

Expected<bool> holdsObject(Parts& parts, const ObjectId& id) {
  // A pack that has just gone was compacted if the index has changed its mind as well.
  for (std::optional<Location> previous;;) {
    CAIRN_ASSIGN(const std::optional<Location> location, parts.index.locate(Name::of(id)));
    if (!location || location == previous)
      return false;
    if (parts.packs.covers(*location))
      return true;
    previous = location;
  }
}

Error forgetRecord(Parts& parts, const Name& name, const Location& location) {
  CAIRN_ASSIGN(const Lock lock, parts.folder.lockWriting());
  CAIRN_TRY(beginWriting(parts).takeError());
  CAIRN_ASSIGN(const std::optional<Location> current, parts.index.locate(name));
  return current == location ? putRows(parts.folder.index(), forgottenRow(name)) : Error::success();
}

} // namespace cairn::store
