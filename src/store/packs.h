// Packs are files of records. Commits append to one open pack; all others never change, and go away
// whole. A writer that finds the open pack at another length than the last one left it starts a new
// pack, so a torn record can only be the last of its file.
//
//   pack  = record*                                       named by 16 hex digits and ".pack"
//   state = sum:8 boot:8 openPack:8 openLength:8 packBytes:8
//
// `state` is in the machine's byte order, and sum is the XXH3 of the rest. Losing it costs a
// recount.
#pragma once

#include "store/folder.h"
#include "store/record.h"

#include <map>

namespace cairn::store {

/// The time of the pack's creation, so that no later pack has the same id.
enum class PackId : uint64_t { None, Last = UINT64_MAX };
constexpr PackId lastOf(PackId) { return PackId::Last; }

using PackSizes = std::map<PackId, uint64_t>;

/// Where a record lies, and what eviction needs to know of it.
struct Location {
  PackId pack = PackId::None;
  uint64_t offset = 0;
  uint64_t size = 0;
  FileTime time = 0;       ///< Of an entry's commit. Objects have none.
  uint64_t outputSize = 0; ///< The plain size of an output.
  ObjectKind kind = ObjectKind::Metadata;
  bool hasDependencies = false;

  static Location of(const RecordInfo& info, PackId pack, uint64_t offset) {
    return {pack,
            offset,
            info.recordSize,
            info.name.space == Space::Entry ? info.time : 0,
            info.kind == ObjectKind::Output ? info.plainSize : 0,
            info.kind,
            !info.refs.empty() || info.base};
  }
  uint64_t end() const { return offset + size; }
  bool operator==(const Location&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.pack, self.offset, self.size, self.time, self.outputSize, self.kind,
                    self.hasDependencies);
  }
};

/// What one holder of the writing lock leaves for the next.
struct WriterState {
  uint64_t boot = 0; ///< The boot of the machine in which the index was last found sound.
  PackId openPack = PackId::None;
  uint64_t openLength = 0;
  uint64_t packBytes = 0;
};

struct OpenPack {
  PackId id = PackId::None;
  std::string path;
  Fd fd;
};

class Packs {
public:
  Packs(const Folder& folder, uint64_t maxBytes);

  /// The size at which a pack is full.
  uint64_t targetSize() const { return targetSize_; }
  std::string path(PackId id) const;
  Expected<PackSizes> list() const;
  Expected<uint64_t> totalBytes() const;

  /// A pack that is gone is Damage.
  Expected<OpenPack> open(PackId id) const;
  Expected<OpenPack> create() const;
  /// Points `reader` at a record, and checks that it is the one named. It reads through `pack`,
  /// which is opened unless it is the right one already.
  Error openRecord(RecordReader& reader, OpenPack& pack, const Name& name, const Location& location,
                   RecordReader::Extent extent) const;
  /// Opens a reader on each record of a pack, and gives the number of damaged stretches that it
  /// skipped. A record for which `visit` reports Damage is one; a torn last record is not.
  Expected<uint64_t> scan(PackId id,
                          function_ref<Error(RecordReader&, const Location&)> visit) const;

  Expected<WriterState> loadState() const;
  /// These need the writing lock. `append` saves the state.
  Error saveState(const WriterState& state) const;
  Expected<std::vector<Location>> append(WriterState& state, ArrayRef<EncodedRecord> records) const;

private:
  Expected<OpenPack> openForAppend(WriterState& state, uint64_t bytes) const;

  const Folder& folder_;
  uint64_t targetSize_;
};

} // namespace cairn::store
