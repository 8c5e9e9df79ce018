#include "server/prefault.h"

#include "support/file.h"

#include <llvm/ADT/StringExtras.h>

#include <sys/mman.h>

namespace cairn {
namespace {

/// A job that arrives waits for no more than one step.
constexpr uint64_t stepBytes = 2 << 20;

} // namespace

void prefault(function_ref<bool()> isWanted) {
  const std::string maps = orNothing(readFile("/proc/self/maps")).value_or("");
  // proc_pid_maps(5): "start-end rwxp ...".
  for (StringRef line : llvm::split(maps, '\n')) {
    uint64_t start = 0, end = 0;
    if (line.consumeInteger(16, start) || !line.consume_front("-") ||
        line.consumeInteger(16, end) || !line.starts_with(" r"))
      continue;
    const int advice = line.starts_with(" rw") ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
    for (; start < end; start += stepBytes) {
      if (isWanted())
        return;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      ::madvise(reinterpret_cast<void*>(start), std::min(stepBytes, end - start), advice);
    }
  }
}

} // namespace cairn
