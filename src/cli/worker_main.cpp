// The private worker. Only the launcher starts it, with a socket as descriptor 3:
//
//   cairn-worker CLANG          one job, on a connection
//   cairn-worker CLANG STORE    the server, on a listening socket
//   cairn-worker --check CLANG  only says why it cannot stand in for CLANG, if it cannot
//
// If it cannot stand in for CLANG it just ends, and the launcher runs CLANG itself.
#include "daemon/life.h"
#include "frontend/embedded_compiler.h"
#include "server/compiler_files.h"
#include "server/runner.h"
#include "server/server.h"

namespace cairn {
namespace {

Expected<std::vector<ProgramFile>> standInFor(const std::string& clang) {
  CAIRN_ASSIGN(std::vector<ProgramFile> compiler, findCompilerFiles(clang));
  CAIRN_TRY(prepareEmbeddedCompiler());
  return compiler;
}

Error work(ArrayRef<char*> arguments) {
  if (arguments.size() == 2 && StringRef(arguments[0]) == "--check")
    return standInFor(arguments[1]).takeError();
  Fd socket(daemonSocketFd);
  const bool isServer = arguments.size() == 2;
  if (isServer)
    CAIRN_TRY(becomeDaemon());
  CAIRN_ASSIGN(const std::vector<ProgramFile> compiler, standInFor(arguments[0]));
  if (!isServer)
    runAlone(Channel(std::move(socket)), compiler);
  serve(std::move(socket), arguments[1], compiler);
  return Error::success();
}

} // namespace
} // namespace cairn

int main(int argc, char** argv) {
  cairn::runPrivateProgram("cairn-worker", {argv, argv + argc}, cairn::work);
}
