#include "server/prefault.h"

#include "support/file.h"

#include <llvm/ADT/StringExtras.h>

#include <malloc.h>
#include <sys/mman.h>

namespace cairn {
namespace {

/// A job that arrives waits for no more than one step.
constexpr uint64_t stepBytes = 2 << 20;
/// What the rest of a typical compile allocates.
constexpr int headroomBytes = 16 << 20;

/// Makes malloc serve the coming allocations from a heap that is already there.
void growHeap() {
  ::mallopt(M_MMAP_THRESHOLD, 2 * headroomBytes);
  ::mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  void* volatile block = std::malloc(headroomBytes);
  std::free(block);
}

void advise(uint64_t start, uint64_t end, int advice) {
  ::madvise(reinterpret_cast<void*>(start), end - start,
            advice); // NOLINT(performance-no-int-to-ptr)
}

} // namespace

void prefault(function_ref<bool()> isWanted) {
  growHeap();
  const std::string maps = orNothing(readFile("/proc/self/maps")).value_or("");
  // proc_pid_maps(5): "start-end rwxp ...".
  for (StringRef line : llvm::split(maps, '\n')) {
    uint64_t start = 0, end = 0;
    if (line.consumeInteger(16, start) || !line.consume_front("-") ||
        line.consumeInteger(16, end) || !line.starts_with(" r"))
      continue;
    for (; start < end && !isWanted(); start += stepBytes)
      advise(start, std::min(start + stepBytes, end),
             line.starts_with(" rw") ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
  }
}

} // namespace cairn
