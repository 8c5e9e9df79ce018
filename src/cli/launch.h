// `cairn COMPILER ARGS...`, and what `cairn exec` shares with it. Each gives an exit status.
#pragma once

#include "job/settings.h"

namespace cairn {

int launch(std::vector<std::string> arguments);

bool canRunJobs(const Settings& settings);
int reportNotFound(StringRef program);
/// Returns only on failure.
int becomeCommand(const std::string& program, const std::vector<std::string>& arguments);

} // namespace cairn
