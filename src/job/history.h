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

/// The reports that `wanted` accepts, oldest first.
std::vector<JobReport> readHistory(const std::string& storeFolder,
                                   function_ref<bool(const JobReport&)> wanted);

} // namespace cairn
