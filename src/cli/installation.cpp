#include "cli/installation.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace cairn {
namespace {

std::string privateFile(StringRef name) { return findPrivateFolder() + "/" + name.str(); }

} // namespace

std::string findPrivateFolder() {
  using llvm::sys::path::parent_path;
  const std::string launcher = realPath("/proc/self/exe").value_or("");
  return (parent_path(parent_path(launcher)) + "/lib/cairn").str();
}

WorkerPaths findWorkerPaths() { return {privateFile("cairn-worker"), CAIRN_CLANG}; }

void warnOfUnfitWorker() {
  Error error = checkWorker(findWorkerPaths());
  if (!error)
    return;
  llvm::outs().flush();
  llvm::errs() << "cairn: the embedded clang is off: " << llvm::toString(std::move(error))
               << "\ncairn: compiles and links are still cached, but edited files are compiled in "
                  "full, with no checkpoints and no function reuse. Build or install cairn again "
                  "for this clang.\n";
}

std::string findTraceShim() { return privateFile("libcairn-trace.so"); }

std::string findTuner() { return privateFile("cairn-tuner"); }

std::string findCourier() { return privateFile("cairn-courier"); }

} // namespace cairn
