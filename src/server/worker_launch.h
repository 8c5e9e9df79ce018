// Starting the worker, from the launcher.
#pragma once

#include "daemon/life.h"

namespace cairn {

struct WorkerPaths {
  std::string worker;
  std::string clang; ///< The one whose libraries the worker loads.
};

/// Fails with the reason if the worker cannot stand in for clang, as after an upgrade of clang.
Error checkWorker(const WorkerPaths& paths);

/// A worker for one job.
Expected<std::unique_ptr<PrivateProcess>> startRunner(const WorkerPaths& paths);

/// Connects to the store's server for this process's context, if there is one.
Expected<Channel> findServer(const WorkerPaths& paths, const std::string& storeFolder);

/// The same, but the server is started if need be.
Expected<Channel> reachServer(const WorkerPaths& paths, const std::string& storeFolder);

} // namespace cairn
