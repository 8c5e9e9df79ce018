#include "store/packs.h"

#include "store/damage.h"

#include <llvm/ADT/StringExtras.h>

#include <unistd.h>

namespace cairn::store {
namespace {

constexpr StringRef packSuffix = ".pack";
constexpr unsigned idDigits = 16;

struct StateFile {
  uint64_t sum = 0;
  WriterState state;
};

/// The next place at or after `offset` where a record may start, or `end`.
Expected<uint64_t> findMagic(const OpenPack& pack, uint64_t offset, uint64_t end) {
  std::array<char, 16384> buffer;
  for (; offset < end; offset += buffer.size() - recordMagic.size()) {
    CAIRN_ASSIGN(const size_t count, readAt(pack.fd.get(), pack.path, offset, buffer));
    if (const size_t at = StringRef(buffer.data(), count).find(recordMagic); at != StringRef::npos)
      return offset + at;
  }
  return end;
}

Error writeRecords(int fd, ArrayRef<EncodedRecord> records) {
  constexpr size_t gatherLimit = 32 << 10;
  std::string gathered;
  for (const EncodedRecord& record : records) {
    if (gathered.size() + record.bytes.size() > gatherLimit) {
      CAIRN_TRY(writeAll(fd, gathered));
      gathered.clear();
    }
    if (record.bytes.size() > gatherLimit)
      CAIRN_TRY(writeAll(fd, record.bytes));
    else
      gathered += record.bytes;
  }
  return writeAll(fd, gathered);
}

} // namespace

Packs::Packs(const Folder& folder, uint64_t maxBytes)
    : folder_(folder), targetSize_(std::clamp<uint64_t>(
                           (maxBytes == 0 ? UINT64_MAX : maxBytes) / 32, 16 << 10, 64 << 20)) {}

std::string Packs::path(PackId id) const {
  const std::string digits = llvm::utohexstr(static_cast<uint64_t>(id), true, idDigits);
  return (folder_.packs() + "/" + digits + packSuffix).str();
}

Expected<PackSizes> Packs::list() const {
  PackSizes sizes;
  if (!statPath(folder_.packs()))
    return sizes;
  CAIRN_ASSIGN(const std::vector<std::string> names, listFolder(folder_.packs()));
  for (StringRef name : names) {
    uint64_t number = 0;
    if (!name.consume_back(packSuffix) || name.size() != idDigits || name.getAsInteger(16, number))
      continue;
    if (const auto status = statPath(path(PackId{number})); status && status->isRegular())
      sizes[PackId{number}] = status->size;
  }
  return sizes;
}

Expected<uint64_t> Packs::totalBytes() const {
  CAIRN_ASSIGN(const PackSizes sizes, list());
  uint64_t total = 0;
  for (const auto& [id, size] : sizes)
    total += size;
  return total;
}

Expected<OpenPack> Packs::open(PackId id) const {
  OpenPack pack{id, path(id), {}};
  CAIRN_ASSIGN(pack.fd, openExisting(pack.path));
  return pack;
}

Expected<OpenPack> Packs::create() const {
  for (uint64_t number = currentFileTime();; ++number) {
    OpenPack pack{PackId{number}, path(PackId{number}), {}};
    if (statPath(pack.path))
      continue;
    CAIRN_ASSIGN(pack.fd, createFile(pack.path, O_EXCL | O_APPEND));
    return pack;
  }
}

Error Packs::openRecord(RecordReader& reader, OpenPack& pack, const Name& name,
                        const Location& location, RecordReader::Extent extent) const {
  if (!pack.fd || pack.id != location.pack) {
    CAIRN_ASSIGN(pack, open(location.pack));
  }
  CAIRN_TRY(reader.open({pack.fd.get(), pack.path, location.offset, location.end()}, extent));
  if (reader.info().name != name || reader.info().recordSize != location.size)
    return damageIn(pack.path);
  return Error::success();
}

Expected<uint64_t> Packs::scan(PackId id,
                               function_ref<Error(RecordReader&, const Location&)> visit) const {
  CAIRN_ASSIGN(const OpenPack pack, open(id));
  const uint64_t end = statFd(pack.fd.get()).value_or(FileStat{}).size;
  RecordReader reader;
  uint64_t damaged = 0;
  bool searching = false;
  for (uint64_t offset = 0; offset < end;) {
    const RecordSource source{pack.fd.get(), pack.path, offset, end};
    CAIRN_ASSIGN(const bool badHead, foundDamage(reader.open(source, RecordReader::Extent::Head)));
    if (badHead) {
      CAIRN_ASSIGN(offset, findMagic(pack, offset + 1, end));
      const bool torn = reader.ranOut() && offset >= end;
      damaged += !searching && !torn ? 1 : 0;
      searching = true;
      continue;
    }
    searching = false;
    const Location location = Location::of(reader.info(), id, offset);
    if (location.size > end - offset)
      break;
    CAIRN_ASSIGN(const bool badBytes, foundDamage(visit(reader, location)));
    damaged += badBytes ? 1 : 0;
    offset = location.end();
  }
  return damaged;
}

Expected<WriterState> Packs::loadState() const {
  StateFile file;
  const Fd fd(::open(folder_.state().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (fd && ::read(fd.get(), &file, sizeof file) == sizeof file &&
      file.sum == checksum(bytesOf(file.state)))
    return file.state;
  CAIRN_ASSIGN(const uint64_t packBytes, totalBytes());
  return WriterState{.packBytes = packBytes};
}

Error Packs::saveState(const WriterState& state) const {
  CAIRN_ASSIGN(const Fd fd, createFile(folder_.state()));
  const StateFile file{checksum(bytesOf(state)), state};
  return writeAll(fd.get(), bytesOf(file), folder_.state());
}

Expected<OpenPack> Packs::openForAppend(WriterState& state, uint64_t bytes) const {
  if (state.openPack != PackId::None && state.openLength + bytes <= targetSize_) {
    OpenPack pack{state.openPack, path(state.openPack), {}};
    pack.fd.reset(::open(pack.path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (pack.fd && statFd(pack.fd.get()).value_or(FileStat{}).size == state.openLength)
      return pack;
  }
  // Counting afresh takes in whatever killed processes have left.
  CAIRN_ASSIGN(state.packBytes, totalBytes());
  CAIRN_ASSIGN(OpenPack pack, create());
  state.openPack = pack.id;
  state.openLength = 0;
  return pack;
}

Expected<std::vector<Location>> Packs::append(WriterState& state,
                                              ArrayRef<EncodedRecord> records) const {
  uint64_t bytes = 0;
  for (const EncodedRecord& record : records)
    bytes += record.bytes.size();
  CAIRN_ASSIGN(const OpenPack pack, openForAppend(state, bytes));
  if (Error error = writeRecords(pack.fd.get(), records)) {
    // The disk is probably full: give back what was written.
    std::ignore = state.openLength == 0
                      ? ::unlink(pack.path.c_str())
                      : ::ftruncate(pack.fd.get(), static_cast<off_t>(state.openLength));
    return llvm::createFileError(pack.path, std::move(error));
  }
  std::vector<Location> locations;
  for (const EncodedRecord& record : records) {
    locations.push_back(Location::of(record.info, pack.id, state.openLength));
    state.openLength += record.bytes.size();
  }
  state.packBytes += bytes;
  CAIRN_TRY(saveState(state));
  return locations;
}

} // namespace cairn::store
