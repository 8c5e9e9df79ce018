// `cairn gc`, `check`, `clear`, `config` and `server`.
#pragma once

#include "job/settings.h"

namespace cairn {

Error collectGarbage(const Settings& settings);
/// Checks the whole store if `output` is empty.
Error check(const Settings& settings, StringRef output);
Error clear(const Settings& settings);
Error printConfig(const Settings& settings);
Error printServerStatus(const Settings& settings);
Error stopServer(const Settings& settings);

} // namespace cairn
