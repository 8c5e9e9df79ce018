// The reports of recent jobs, for `cairn explain`. A job appends one record with one write and no
// lock. When `cairn.history` is full it becomes `cairn.history.old`.
//
//   history := record*
//   record  := "\xC4job" length:u32le checksum:u64le JobReport
//
// A reader passes over whatever is not a whole record.
#pragma once

#include "job/report.h"

namespace cairn {

/// `storeLimit` is the store's size limit, of which the history takes at most a 32nd.
Error appendToHistory(const std::string& storeFolder, uint64_t storeLimit, const JobReport& report);

/// The first fields of a JobReport. A full history has over 100,000, too many to decode whole.
struct ReportHeading {
  FileTime time = 0;
  StringRef output;
  uint8_t outcome = 0; ///< Its index.

  bool isMiss() const;
  static auto fields(auto& self) { return std::tie(self.time, self.output, self.outcome); }
};

/// The reports that `wanted` accepts, oldest first.
std::vector<JobReport> readHistory(const std::string& storeFolder,
                                   function_ref<bool(const ReportHeading&)> wanted);

} // namespace cairn
