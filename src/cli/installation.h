// Where cairn's private files are: in ../lib/cairn, seen from the launcher.
#pragma once

#include "server/worker_launch.h"

namespace cairn {

std::string findPrivateFolder();
WorkerPaths findWorkerPaths();
/// Says on stderr what is lost, if the worker cannot stand in for clang. It takes as long as
/// starting clang.
void warnOfUnfitWorker();
std::string findTraceShim();
std::string findCourier();
std::string findTuner();

} // namespace cairn
