#include "cli/start_tuner.h"

#include "cli/installation.h"
#include "support/process.h"
#include "support/serial.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace cairn {

Error startTuner(const tune::Request& request) {
  return replaceProcess(findTuner(), {"cairn-tuner", realPath("/proc/self/exe").value_or("cairn"),
                                      llvm::sys::path::parent_path(CAIRN_CLANG).str(),
                                      llvm::toHex(encode(request))});
}

} // namespace cairn
