#include "trace/trace.h"

#include <sys/resource.h>
#include <unistd.h>

namespace cairn {
namespace {

FileStat toFileStat(const RecordedStat& recorded) {
  struct stat status{};
  status.st_dev = recorded.device;
  status.st_ino = recorded.inode;
  status.st_mode = recorded.mode;
  status.st_size = static_cast<off_t>(recorded.size);
  status.st_mtim = recorded.modified;
  status.st_ctim = recorded.changed;
  return FileStat::from(status);
}

Error readExactly(int fd, void* bytes, size_t size, off_t offset) {
  if (::pread(fd, bytes, size, offset) != static_cast<ssize_t>(size))
    return systemError("cannot read the compiler's trace");
  return Error::success();
}

} // namespace

Expected<Trace> Trace::create(FileTime startedAt, uint64_t capacity) {
  // Growing a file past `ulimit -f` raises a signal, even a file in memory.
  if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0)
    capacity = std::min<uint64_t>(capacity, limit.rlim_cur);
  // Under `ulimit -v`, the mapping must not take room that the compiler needs.
  if (rlimit limit{}; ::getrlimit(RLIMIT_AS, &limit) == 0)
    capacity = std::min<uint64_t>(capacity, limit.rlim_cur / 128);
  if (capacity < sizeof(TraceHeader))
    return makeError("the process's limits leave no room for the compiler's trace");

  CAIRN_ASSIGN(Fd file, memoryFile("cairn-trace"));
  if (::ftruncate(file.get(), static_cast<off_t>(capacity)) != 0)
    return systemError("cannot make room for the compiler's trace");
  constexpr int64_t longestTick = 4; // Covers every file for which FileStat::isSettled is false.
  const TraceHeader header{.magic = traceMagic,
                           .capacity = capacity,
                           .used = sizeof header,
                           .freshSince = startedAt / 1'000'000'000 - longestTick};
  CAIRN_TRY(writeAll(file.get(), {reinterpret_cast<const char*>(&header), sizeof header}));
  return Trace(std::move(file));
}

Expected<std::vector<Event>> Trace::events() {
  TraceHeader header{};
  CAIRN_TRY(readExactly(fd(), &header, sizeof header, 0));
  if (header.used < sizeof header || header.used > std::min(header.capacity, traceCapacity))
    return makeError("the compiler made too many calls to record");
  bytes_.resize(header.used - sizeof header);
  CAIRN_TRY(readExactly(fd(), bytes_.data(), bytes_.size(), sizeof header));
  return parseRecords({bytes_.data(), bytes_.size()});
}

Expected<std::vector<Event>> parseRecords(StringRef records) {
  std::vector<Event> events;
  events.reserve(records.size() / sizeof(Record));
  while (!records.empty()) {
    Record record{};
    std::memcpy(&record, records.data(), std::min(sizeof record, records.size()));
    const uint64_t needed = sizeof record + uint64_t{record.pathSize} + record.otherSize + 2;
    if (record.size < needed || record.size > records.size() || record.call > Call::Unmodelled)
      return makeError("a process of the compiler was stopped in the middle of a call");
    events.push_back(
        {.call = record.call,
         .process = record.process,
         .path = records.substr(sizeof record, record.pathSize),
         .other = records.substr(sizeof record + record.pathSize + 1, record.otherSize),
         .error = record.error,
         .flags = record.flags,
         .mode = record.mode,
         .status = toFileStat(record.status),
         .fingerprint =
             record.hasFingerprint != 0 ? std::optional(record.fingerprint) : std::nullopt});
    records = records.drop_front(record.size);
  }
  return events;
}

} // namespace cairn
