// `cairn server status` and `cairn server stop`.
#pragma once

#include "server/protocol.h"

namespace cairn {

/// One for each of this user's servers for the store. Of one that does not answer, only the pid
/// is known.
std::vector<ServerStatus> queryServers(const std::string& storeFolder);

/// Ends them, and waits until they are gone. Gives their number.
size_t stopServers(const std::string& storeFolder);

} // namespace cairn
