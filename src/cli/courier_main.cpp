// The private courier. Only the launcher starts it, with a socket as descriptor 3:
//
//   cairn-courier STORE           for one job, on a connection
//   cairn-courier STORE shared    for all, on a listening socket
#include "daemon/life.h"
#include "daemon/limits.h"
#include "remote/courier.h"

#include <csignal>

#include <sys/stat.h>

namespace cairn {
namespace {

Error work(ArrayRef<char*> arguments) {
  const std::string storeFolder = arguments[0];
  const bool isShared = arguments.size() == 2;
  // Only a folder remote creates files here, and it chooses their permissions.
  ::umask(0);
  for (const int signal : {SIGPIPE, SIGXFSZ})
    std::signal(signal, SIG_IGN);
  Fd socket(daemonSocketFd);
  if (!isShared) {
    serveOneJob(Channel(std::move(socket)), storeFolder);
    return Error::success();
  }
  CAIRN_TRY(becomeDaemon());
  SoftLimits::highest().apply();
  serveAsCourier(std::move(socket), storeFolder);
  return Error::success();
}

} // namespace
} // namespace cairn

int main(int argc, char** argv) {
  cairn::runPrivateProgram("cairn-courier", {argv, argv + argc}, cairn::work);
}
