#include "server/worker_launch.h"

#include "daemon/address.h"

namespace cairn {
namespace {

std::string serverAddress(const WorkerPaths& paths, const std::string& storeFolder) {
  return addressOf(Daemon::Server, storeFolder, {paths.worker, paths.clang});
}

} // namespace

Expected<std::unique_ptr<PrivateProcess>> startRunner(const WorkerPaths& paths) {
  return PrivateProcess::start({{paths.worker, paths.clang}});
}

Expected<Channel> findServer(const WorkerPaths& paths, const std::string& storeFolder) {
  return connectTo(serverAddress(paths, storeFolder));
}

Expected<Channel> reachServer(const WorkerPaths& paths, const std::string& storeFolder) {
  // The server binds every symbol once for all of its jobs.
  return reachDaemon(serverAddress(paths, storeFolder),
                     {{paths.worker, paths.clang, storeFolder}, {"LD_BIND_NOW=1"}});
}

} // namespace cairn
