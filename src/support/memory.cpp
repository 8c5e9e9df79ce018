#include "support/memory.h"

#include "support/file.h"

#include <llvm/ADT/StringExtras.h>

#include <unistd.h>

namespace cairn {
namespace {

/// The lowest number in the files named `leaf` from `group` up to `root`.
uint64_t lowestLimit(StringRef root, StringRef group, StringRef leaf, uint64_t lowest) {
  while (true) {
    uint64_t limit = 0;
    if (const auto text = orNothing(readFile(root + group + "/" + leaf));
        text && llvm::to_integer(StringRef(*text).trim(), limit, 10))
      lowest = std::min(lowest, limit);
    if (!group.contains('/'))
      return lowest;
    group = group.rsplit('/').first;
  }
}

uint64_t kilobytesAfter(StringRef text, StringRef label) {
  uint64_t number = 0;
  return text.split(label).second.ltrim().consumeInteger(10, number) ? 0 : number;
}

} // namespace

uint64_t usableMemory() {
  uint64_t bytes = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  const std::string groups = orNothing(readFile("/proc/self/cgroup")).value_or("");
  // cgroups(7): each line is "id:controllers:path", with no controllers in version 2.
  for (const StringRef line : llvm::split(groups, '\n')) {
    const auto [controllers, group] = line.split(':').second.split(':');
    if (controllers.empty())
      for (const StringRef leaf : {"memory.max", "memory.high"})
        bytes = lowestLimit("/sys/fs/cgroup", group, leaf, bytes);
    else if (llvm::is_contained(llvm::split(controllers, ','), "memory"))
      bytes = lowestLimit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes", bytes);
  }
  return bytes;
}

uint64_t residentAnonymousMemoryOf(pid_t process) {
  const std::string text = orNothing(readFile("/proc/" + Twine(process) + "/status")).value_or("");
  return 1024 * (kilobytesAfter(text, "\nRssAnon:") + kilobytesAfter(text, "\nVmPTE:"));
}

} // namespace cairn
