// The private courier. Only the launcher starts it, with a socket as descriptor 3:
//
//   cairn-courier STORE           for one job, on a connection
//   cairn-courier STORE shared    for all, on a listening socket
#include "daemon/life.h"
#include "daemon/limits.h"
#include "remote/courier.h"

#include <llvm/Support/raw_ostream.h>

#include <csignal>

#include <unistd.h>

namespace cairn {
namespace {

Error work(const std::string& storeFolder, bool isShared) {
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
  using namespace cairn;
  shedInheritance();
  Error error = argc == 2 || argc == 3 ? work(argv[1], argc == 3)
                                       : makeError("only cairn starts this program");
  const int status = error ? 1 : 0;
  llvm::logAllUnhandledErrors(std::move(error), llvm::errs(), "cairn-courier: ");
  ::_exit(status);
}
