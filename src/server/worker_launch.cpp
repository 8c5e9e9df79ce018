#include "server/worker_launch.h"

#include "daemon/address.h"
#include "support/process.h"

namespace cairn {
namespace {

std::string serverAddress(const WorkerPaths& paths, const std::string& storeFolder) {
  return addressOf(Daemon::Server, storeFolder, {paths.worker, paths.clang});
}

} // namespace

Error checkWorker(const WorkerPaths& paths) {
  CAIRN_ASSIGN(const CapturedRun run,
               runCaptured({paths.worker, {paths.worker, "--check", paths.clang}}));
  if (run.status.succeeded())
    return Error::success();
  StringRef reason = StringRef(run.err).trim();
  reason.consume_front("cairn-worker: ");
  return makeError(reason.empty() ? paths.worker + " crashed" : reason.str());
}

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
