#include "trace/shim_log.h"

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cairn::shim {

/// The linker puts this symbol at the shim's load address.
extern const char shimHeader __asm__("__ehdr_start");

namespace {

// Set once, while the process has one thread.
bool attached = false;
TraceHeader* trace = nullptr;
uint32_t process = 0;
uint64_t firstOffset = 0;
pid_t owner = 0; ///< The child of a vfork has another id, and none of this is its own.

class KeptErrno {
public:
  ~KeptErrno() { errno = number_; }

private:
  int number_ = errno;
};

Record* recordAt(uint64_t offset) {
  return reinterpret_cast<Record*>(reinterpret_cast<char*>(trace) + offset);
}

void append(const Entry& entry, const uint64_t* fingerprint = nullptr) {
  const char* path = entry.path != nullptr ? entry.path : "";
  const size_t pathSize = std::strlen(path);
  const size_t otherSize = std::strlen(entry.other);
  const uint64_t size = (sizeof(Record) + pathSize + otherSize + 2 + 7) & ~uint64_t{7};
  const uint64_t offset = __atomic_fetch_add(&trace->used, size, __ATOMIC_RELAXED);
  if (offset + size > trace->capacity)
    return;

  Record* record = recordAt(offset);
  *record = {.process = process,
             .pathSize = static_cast<uint32_t>(pathSize),
             .otherSize = static_cast<uint32_t>(otherSize),
             .error = entry.error,
             .flags = entry.flags,
             .mode = entry.mode,
             .call = entry.call,
             .hasFingerprint = static_cast<uint8_t>(fingerprint != nullptr),
             .fingerprint = fingerprint != nullptr ? *fingerprint : 0};
  if (const struct stat* status = entry.status)
    record->status = {status->st_dev,  status->st_ino,
                      status->st_mode, static_cast<uint64_t>(status->st_size),
                      status->st_mtim, status->st_ctim};
  char* text = reinterpret_cast<char*>(record + 1);
  std::memcpy(text, path, pathSize + 1);
  std::memcpy(text + pathSize + 1, entry.other, otherSize + 1);
  __atomic_store_n(&record->size, static_cast<uint32_t>(size), __ATOMIC_RELEASE);
}

void appendWithPath(Entry entry, const char* path) {
  struct stat status;
  if (quietStat(AT_FDCWD, path, &status, 0) == 0)
    entry.status = &status;
  append(entry);
}

TraceHeader* mapTrace() {
  const char* number = std::getenv(traceVariable);
  if (number == nullptr)
    return nullptr;
  const int fd = static_cast<int>(std::strtol(number, nullptr, 10));
  TraceHeader header{};
  if (::pread(fd, &header, sizeof header, 0) != sizeof header || header.magic != traceMagic)
    return nullptr;
  void* memory = ::mmap(nullptr, header.capacity, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  return memory != MAP_FAILED ? static_cast<TraceHeader*>(memory) : nullptr;
}

int announceLibrary(dl_phdr_info* library, size_t, void*) {
  const bool isShim = library->dlpi_addr == reinterpret_cast<uintptr_t>(&shimHeader);
  // The executable has no name here, and the vDSO has no folder.
  if (!isShim && std::strchr(library->dlpi_name, '/') != nullptr)
    appendWithPath({Call::Library, library->dlpi_name}, library->dlpi_name);
  return 0;
}

void announce() {
  char executable[PATH_MAX] = {};
  ::syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", executable, sizeof executable - 1);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how getauxval gives a string.
  const auto* name = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
  appendWithPath({Call::Start, executable, name != nullptr ? name : ""}, "/proc/self/exe");
  ::dl_iterate_phdr(announceLibrary, nullptr);
}

/// The child of a fork goes on under its parent's number, as mold's does with all of the work.
void takeOver() {
  owner = ::getpid();
  firstOffset = __atomic_load_n(&trace->used, __ATOMIC_RELAXED);
}

/// Another library's constructor may make calls before the shim's has run.
bool attach() {
  if (attached)
    return trace != nullptr;
  attached = true; // From here on, so that mapTrace's own getenv is not logged.
  trace = mapTrace();
  if (trace == nullptr)
    return false;
  process = __atomic_fetch_add(&trace->processes, 1, __ATOMIC_RELAXED);
  takeOver();
  ::prctl(PR_SET_PDEATHSIG, SIGTERM); // Even a cairn that is killed leaves no compiler running.
  announce();
  return true;
}

bool takeFingerprint(int fd, uint64_t size, uint64_t& value) {
  Fingerprint fingerprint;
  char buffer[16384];
  for (uint64_t offset = 0; offset < size; offset += sizeof buffer) {
    const size_t wanted = size - offset < sizeof buffer ? size - offset : sizeof buffer;
    if (::pread(fd, buffer, wanted, static_cast<off_t>(offset)) != static_cast<ssize_t>(wanted))
      return false;
    fingerprint.add(buffer, wanted);
  }
  value = fingerprint.value();
  return true;
}

[[gnu::constructor]] void start() {
  const KeptErrno kept;
  if (attach())
    ::pthread_atfork(nullptr, nullptr, takeOver);
}

enum class Exit : uint8_t { Orderly, Hasty };

/// Notes how the process leaves its files, so that a later write by another job shows.
void finish(Exit exit) {
  if (trace == nullptr || ::getpid() != owner)
    return;
  const uint64_t end = __atomic_load_n(&trace->used, __ATOMIC_RELAXED);
  if (end > trace->capacity)
    return;
  for (uint64_t offset = firstOffset; offset < end;) {
    const Record* record = recordAt(offset);
    const uint32_t size = __atomic_load_n(&record->size, __ATOMIC_ACQUIRE);
    if (size == 0)
      return; // Another process is writing it. A file without a Finish spoils the result.
    const auto* path = reinterpret_cast<const char*>(record + 1);
    if (record->process == process && record->call == Call::Open && record->error == 0 &&
        (record->flags & O_ACCMODE) != O_RDONLY) {
      // GCC leaves some dumps open, and exit would write their ends only after this function.
      if (exit == Exit::Orderly)
        std::fflush(nullptr);
      appendWithPath({Call::Finish, path}, path);
    }
    if (record->process == process && record->call == Call::Load)
      logLibraries();
    offset += size;
  }
}

[[gnu::destructor]] void end() { finish(Exit::Orderly); }

} // namespace

int quietStat(int folder, const char* path, struct stat* status, int flags) {
  return static_cast<int>(::syscall(SYS_newfstatat, folder, path, status, flags));
}

void logLibraries() {
  const KeptErrno kept;
  if (attach())
    ::dl_iterate_phdr(announceLibrary, nullptr);
}

void logHastyExit() { finish(Exit::Hasty); }

void log(const Entry& entry) {
  const KeptErrno kept;
  if (attach())
    append(entry);
}

void logWithPath(Entry entry, const char* path) {
  const KeptErrno kept;
  if (attach())
    appendWithPath(entry, path);
}

void logWithFile(Entry entry, int fd) {
  const KeptErrno kept;
  if (!attach())
    return;
  struct stat status;
  if (quietStat(fd, "", &status, AT_EMPTY_PATH) != 0)
    return append(entry);
  entry.status = &status;
  const bool fresh = status.st_ctime >= trace->freshSince || status.st_mtime >= trace->freshSince;
  uint64_t fingerprint = 0;
  const bool taken = fresh && S_ISREG(status.st_mode) && (entry.flags & O_ACCMODE) == O_RDONLY &&
                     takeFingerprint(fd, status.st_size, fingerprint);
  append(entry, taken ? &fingerprint : nullptr);
}

} // namespace cairn::shim
