// The courier: the process that talks to remotes. It is apart from the launcher, which libcurl
// would make several times slower to start, and it outlives jobs, so that connections stay open and
// uploads hold up nobody. Each client has a thread.
//
// Threads may still be stuck on a dead network when these return, so the process must then _exit.
#pragma once

#include "support/channel.h"

namespace cairn {

/// Serves jobs until it is asked to finish, is idle for a minute, or its store is gone.
void serveAsCourier(Fd listener, const std::string& storeFolder);

/// Serves one job.
void serveOneJob(const Channel& job, const std::string& storeFolder);

} // namespace cairn
