// cairn-jit, the compiler behind `cairn run`. See jit/protocol.h.
#include "jit/background.h"
#include "jit/signals.h"
#include "jit/supervisor.h"

#include <llvm/Support/raw_ostream.h>

#include <malloc.h>

namespace {

using namespace cairn;

Expected<jit::Invocation> readInvocation(int argc, char** argv) {
  int number = 0;
  if (argc != 2 || StringRef(argv[1]).getAsInteger(10, number))
    return makeError("cairn-jit is started by 'cairn run'");
  const Fd file(number);
  CAIRN_ASSIGN(const std::string bytes, readAll(file.get()));
  return decode<jit::Invocation>(bytes);
}

/// It ends the process without taking the modules apart.
Error serve(int argc, char** argv) {
  CAIRN_ASSIGN(const jit::Invocation invocation, readInvocation(argc, argv));
  const Settings settings = loadSettings();
  CAIRN_ASSIGN(const std::unique_ptr<Store> store, Store::open(settings.folder, settings.maxSize));
  Workspace space(*store);
  jit::Session session(invocation, settings, space);
  if (invocation.handover) {
    CAIRN_TRY(jit::serveInBackground(invocation, settings, space, session));
    jit::endAs(0);
  }
  CAIRN_ASSIGN(const int status, jit::supervise(invocation, settings, space, session));
  jit::endAs(status);
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): nothing could go on after one.
int main(int argc, char** argv) {
  // Each small compile would otherwise hand its memory back to the kernel, and fault it in again.
  ::mallopt(M_TOP_PAD, 16 << 20);
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  llvm::logAllUnhandledErrors(serve(argc, argv), llvm::errs(), "cairn: ");
  return runtime::unservedStatus;
}
