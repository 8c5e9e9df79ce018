// How a job went: the one record behind `stats`, `explain`, remarks and the log.
#pragma once

#include "job/checkout.h"
#include "job/command.h"
#include "job/fact_checker.h"
#include "job/reuse.h"

#include <variant>

namespace cairn {

struct HitReport {
  bool byContentKey = false;
  bool isRemote = false;
  std::string checkout; ///< The root of the one that made the result, if it is another.

  static auto fields(auto& self) {
    return std::tie(self.byContentKey, self.isRemote, self.checkout);
  }
};

struct MissReport {
  Command command;             ///< Empty if there are changes: an earlier job had the same.
  std::vector<Change> changes; ///< Against the newest stored job with the same quick key.
  bool recached = false;       ///< CAIRN_RECACHE forbade a hit.
  int exitCode = 0;
  Reuse reuse;
  std::optional<TiedResult> tied;

  static auto fields(auto& self) {
    return std::tie(self.command, self.changes, self.recached, self.exitCode, self.reuse,
                    self.tied);
  }
};

struct JobReport {
  FileTime time = 0;
  std::string output; ///< As canonicalOutput gives it; empty if the command names none.
  std::variant<Bypass, HitReport, MissReport> outcome;
  std::optional<ActionKey> key; ///< The quick key.
  std::optional<ObjectId> record;
  std::optional<ObjectId> result;
  uint64_t microseconds = 0;
  uint64_t savedMicroseconds = 0;
  uint64_t ticketBytesLinked = 0; ///< What the linker was given in the place of tickets.

  /// "hit", "miss" or "bypass".
  StringRef outcomeName() const {
    return std::array<StringRef, 3>{"bypass", "hit", "miss"}[outcome.index()];
  }
  static auto fields(auto& self) {
    return std::tie(self.time, self.output, self.outcome, self.key, self.record, self.result,
                    self.microseconds, self.savedMicroseconds, self.ticketBytesLinked);
  }
};

/// A name for the output: its absolute path, without `.` and `..`.
std::string canonicalOutput(StringRef directory, StringRef path);

/// The line that CAIRN_REMARKS prints.
std::string formatRemark(const JobReport& report);

/// The line that goes to CAIRN_LOG. Bytes that are not UTF-8 become U+FFFD.
std::string formatLogLine(const JobReport& report, ArrayRef<std::string> arguments);

} // namespace cairn
