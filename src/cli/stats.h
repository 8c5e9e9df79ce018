// `cairn stats`.
#pragma once

#include "job/settings.h"

namespace cairn {

struct StatsOptions {
  bool json = false;
  bool zero = false;
};

Error printStats(const Settings& settings, StatsOptions options);

} // namespace cairn
