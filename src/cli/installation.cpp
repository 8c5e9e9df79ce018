#include "cli/installation.h"

#include <llvm/Support/Path.h>

namespace cairn {
namespace {

std::string privateFile(StringRef name) {
  using llvm::sys::path::parent_path;
  const std::string launcher = realPath("/proc/self/exe").value_or("");
  return (parent_path(parent_path(launcher)) + "/lib/cairn/" + name).str();
}

} // namespace

WorkerPaths findWorkerPaths() { return {privateFile("cairn-worker"), CAIRN_CLANG}; }

std::string findTraceShim() { return privateFile("libcairn-trace.so"); }

std::string findCourier() { return privateFile("cairn-courier"); }

} // namespace cairn
