// Where cairn's private files are: in ../lib/cairn, seen from the launcher.
#pragma once

#include "server/worker_launch.h"

namespace cairn {

WorkerPaths findWorkerPaths();
std::string findTraceShim();
std::string findCourier();

} // namespace cairn
