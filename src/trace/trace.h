// cairn's end of the trace: making one for a compile, and reading it back as events.
#pragma once

#include "support/file.h"
#include "trace/trace_format.h"

#include <vector>

namespace cairn {

/// What a traced driver is asked to do.
enum class Stage : uint8_t { Compile, Link };

/// One call. See Call for what each field means.
struct Event {
  Call call = Call::Start;
  uint32_t process = 0;
  StringRef path;
  StringRef other;
  int error = 0;
  int flags = 0;
  mode_t mode = 0;
  FileStat status; ///< Zero if the call gave none.
  std::optional<uint64_t> fingerprint;

  bool failed() const { return error != 0; }
  bool reads() const { return call == Call::Open && !writes(); }
  bool writes() const {
    return call == Call::Open && (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY;
  }
  bool startsProgram() const { return call == Call::Exec || call == Call::ExecOnPath; }
  /// Whether the call only asks about a path.
  bool looksUp() const {
    return reads() || call == Call::Stat || call == Call::Access || call == Call::ReadLink ||
           call == Call::RealPath || call == Call::List;
  }
};

class Trace {
public:
  /// `startedAt` is a time before the compile begins.
  static Expected<Trace> create(FileTime startedAt, uint64_t capacity = traceCapacity);

  int fd() const { return file_.get(); }

  /// Fails if a record was lost. The events point into this object.
  Expected<std::vector<Event>> events();

private:
  explicit Trace(Fd file) : file_(std::move(file)) {}

  Fd file_;
  std::vector<char> bytes_;
};

/// Parses the records that follow the header. The events point into `records`.
Expected<std::vector<Event>> parseRecords(StringRef records);

} // namespace cairn
