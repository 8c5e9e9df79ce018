#include "server/control.h"

#include "server/address.h"
#include "server/worker_launch.h"

namespace cairn {
namespace {

using namespace std::chrono_literals;

std::vector<Channel> connectToServers(const std::string& storeFolder) {
  std::vector<Channel> servers;
  for (const std::string& address : listServerAddresses(storeFolder))
    if (auto channel = orNothing(connectTo(address)))
      servers.push_back(std::move(*channel));
  return servers;
}

} // namespace

std::vector<ServerStatus> queryServers(const std::string& storeFolder) {
  std::vector<ServerStatus> all;
  for (const Channel& server : connectToServers(storeFolder)) {
    server.limitStalls(2s);
    llvm::consumeError(server.send(ClientMessage(StatusRequest{})));
    all.push_back(orNothing(server.receive<ServerStatus>())
                      .value_or(ServerStatus{ownPeerOf(server).value_or(0)}));
  }
  return all;
}

size_t stopServers(const std::string& storeFolder) {
  const std::vector<Channel> servers = connectToServers(storeFolder);
  for (const Channel& server : servers) {
    const pid_t pid = ownPeerOf(server).value_or(0);
    llvm::consumeError(server.send(ClientMessage(StopRequest{})));
    // The server answers by ending, which closes the connection.
    if (stateOf(pid) == ProcessState::Suspended || !server.waitForInput(5s)) {
      killWorker(pid);
      server.waitForInput(1s);
    }
  }
  return servers.size();
}

} // namespace cairn
