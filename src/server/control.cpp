#include "server/control.h"

#include "daemon/address.h"
#include "server/worker_launch.h"

namespace cairn {

using namespace std::chrono_literals;

std::vector<ServerStatus> queryServers(const std::string& storeFolder) {
  std::vector<ServerStatus> all;
  for (const Channel& server : connectToAll(Daemon::Server, storeFolder)) {
    server.limitStalls(2s);
    llvm::consumeError(server.send(ClientMessage(StatusRequest{})));
    all.push_back(orNothing(server.receive<ServerStatus>())
                      .value_or(ServerStatus{ownPeerOf(server).value_or(0)}));
  }
  return all;
}

size_t stopServers(const std::string& storeFolder) {
  const std::vector<Channel> servers = connectToAll(Daemon::Server, storeFolder);
  for (const Channel& server : servers) {
    const pid_t pid = ownPeerOf(server).value_or(0);
    llvm::consumeError(server.send(ClientMessage(StopRequest{})));
    // The server answers by ending, which closes the connection.
    if (stateOf(pid) == ProcessState::Suspended || !server.waitForInput(5s)) {
      killDaemon(pid);
      server.waitForInput(1s);
    }
  }
  return servers.size();
}

} // namespace cairn
