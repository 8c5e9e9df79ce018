// The trace: a file in memory that every process of a compile maps and appends its calls to. It
// never leaves the machine, so its numbers are in native form.
//
//   trace   TraceHeader record*
//   record  Record path NUL other NUL padding     the size is a multiple of 8
//
// A writer reserves room by adding to `TraceHeader::used`, and sets `Record::size` last. The shim
// includes this file, so it uses nothing that needs a library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <sys/stat.h>

namespace cairn {

/// Holds the number of the trace's descriptor.
constexpr const char* traceVariable = "CAIRN_TRACE_FD";
/// Holds the number of a socket over which a linker can swap tickets for objects. See shim_swap.h.
constexpr const char* swapVariable = "CAIRN_SWAP_FD";
/// Only pages that are written take memory. A call takes about 150 bytes.
constexpr uint64_t traceCapacity = uint64_t{128} << 20;
/// Changes with the layout, so that a shim of another version stays silent.
constexpr uint64_t traceMagic = 0x636169726e'000003;

struct TraceHeader {
  uint64_t magic;
  uint64_t capacity;
  uint64_t used; ///< With the header. Above `capacity` if records were lost.
  uint64_t processes;
  /// In seconds. A file that is opened for reading gets a fingerprint if it was changed since.
  int64_t freshSince;
};

enum class Call : uint8_t {
  Start,      ///< A process began. `path` is its executable, `other` the name that it was run by.
  Library,    ///< The process has loaded `path`.
  Exec,       ///< Logged before the attempt, and again with its error if it fails.
  ExecOnPath, ///< The same, for a name that is looked for on PATH.
  Open,       ///< `flags` and `mode` are those of open(2).
  Stat,
  Access, ///< `flags` is the kind of access.
  ReadLink,
  RealPath, ///< `other` is the result.
  List,
  Rename, ///< To `other`, which the status describes.
  Remove,
  MakeFolder, ///< With the permissions 0777; any others are Unmodelled.
  ChangeMode,
  Finish,    ///< The state of a file that the process wrote, as the process exits.
  LocalTime, ///< The process has turned a time into a local date.
  Variable,  ///< getenv. `path` is the name.
  Load,      ///< dlopen.
  Unmodelled ///< A call whose effect cannot be recorded. `path` is the function's name.
};

/// What `stat` said at the time of a call.
struct RecordedStat {
  uint64_t device;
  uint64_t inode;
  uint64_t mode;
  uint64_t size;
  timespec modified;
  timespec changed;
};

struct Record {
  uint32_t size;
  uint32_t process; ///< In the order of starting, from 0.
  uint32_t pathSize;
  uint32_t otherSize;
  int32_t error; ///< The call's errno, or 0.
  int32_t flags;
  uint32_t mode;
  Call call;
  uint8_t hasFingerprint;
  uint64_t fingerprint;
  RecordedStat status;
};

/// A quick hash against accidents. It tells whether a file still has the bytes that it had when
/// the compiler opened it, where the file is too fresh for `stat` to tell.
class Fingerprint {
public:
  /// Every piece but the last must have a multiple of 8 bytes.
  void add(const char* bytes, size_t size) {
    for (; size >= sizeof state_; bytes += sizeof state_, size -= sizeof state_)
      mix(bytes, sizeof state_);
    if (size > 0)
      mix(bytes, size);
  }
  uint64_t value() const { return state_; }

private:
  // Each step is one-to-one in both the word and the state, so one changed word always shows.
  void mix(const char* bytes, size_t size) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, size);
    state_ = (state_ ^ word) * 0x9e3779b97f4a7c15;
    state_ ^= state_ >> 29;
  }

  uint64_t state_ = 1;
};

} // namespace cairn
