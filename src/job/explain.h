// Says why a job went as it did, from its report and that of the job before it.
#pragma once

#include "job/report.h"

namespace cairn {

/// What differs between two commands, a sentence each.
std::vector<std::string> describeDifferences(const Command& before, const Command& after);

/// `reports` are those of one output, oldest first, and the last is explained. The store supplies
/// the command of an earlier hit.
std::string explain(Store& store, ArrayRef<JobReport> reports);

} // namespace cairn
