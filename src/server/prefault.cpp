#include "server/prefault.h"

#include "support/file.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

#include <malloc.h>
#include <sys/mman.h>

namespace cairn {
namespace {

/// A job that arrives waits for no more than one step.
constexpr uint64_t stepBytes = 2 << 20;
/// A larger mapping is mostly address space that is never used, such as a sanitizer's shadow.
constexpr uint64_t largestMapping = uint64_t{4} << 30;
/// What the rest of a typical compile allocates.
constexpr int headroomBytes = 16 << 20;

/// Makes malloc serve the coming allocations from a heap that is already there.
void growHeap() {
  ::mallopt(M_MMAP_THRESHOLD, 2 * headroomBytes);
  ::mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  void* volatile block = std::malloc(headroomBytes);
  std::free(block);
}

std::optional<int> adviceFor(StringRef mapping) {
  if (mapping.starts_with(" rw"))
    return MADV_POPULATE_WRITE;
  // The other libraries are large, and hardly run.
  if (mapping.starts_with(" r-x") &&
      (mapping.contains("/libclang-cpp") || mapping.contains("/libLLVM")))
    return MADV_POPULATE_READ;
  return std::nullopt;
}

} // namespace

void prefault(function_ref<bool()> isWanted) {
  growHeap();
  const std::string maps = orNothing(readFile("/proc/self/maps")).value_or("");
  // proc_pid_maps(5): "start-end rwxp ...".
  for (StringRef line : llvm::split(maps, '\n')) {
    uint64_t start = 0, end = 0;
    if (line.consumeInteger(16, start) || !line.consume_front("-") || line.consumeInteger(16, end))
      continue;
    if (end - start > largestMapping)
      continue;
    for (const auto advice = adviceFor(line); advice && start < end && !isWanted();
         start += stepBytes)
      ::madvise(std::bit_cast<void*>(start), std::min(stepBytes, end - start), *advice);
  }
}

} // namespace cairn
