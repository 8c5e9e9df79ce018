#include "trace/noise.h"

#include "job/spare_cores.h"
#include "trace/programs.h"

#include <unistd.h>

namespace cairn {
namespace {

/// How libiberty's choose_tmpdir tries a folder. A `stat` of the one that it takes may follow.
bool triesTemporaryFolder(const Event& event) {
  return event.call == Call::Access && event.flags == (R_OK | W_OK | X_OK);
}

/// The named pipe through which make hands out job slots.
StringRef jobserverPath() {
  StringRef address = findJobserver().value_or("");
  return address.consume_front("fifo:") ? address : StringRef();
}

/// Linkers size their threads and their memory by the machine, and write the same bytes on any.
bool describesMachine(StringRef path) {
  return path.starts_with("/sys/") || (path.starts_with("/proc/") && !path.contains("/fd/") &&
                                       !path.contains("/cwd/") && !path.contains("/root/"));
}

bool isKernelNoise(const Event& event, const CompilePlan& plan) {
  const StringRef path = event.path;
  if (path == "/dev/null" || path == "/dev/urandom")
    return true;
  if (path == "/dev/null.gch") // GCC looks for a precompiled form even of a probe's source.
    return event.failed();
  // Clang asks for its own name and for that of each file that it has opened.
  if (path == "/proc/self/exe" || path == "/proc/self/fd")
    return !event.reads();
  if (path.starts_with("/proc/self/fd/"))
    return event.call == Call::ReadLink;
  return plan.usesCpu && (path == "/proc/cpuinfo" || path.starts_with("/sys/devices/system/cpu/"));
}

} // namespace

void dropNoise(std::vector<Event>& events, const CompilePlan& plan, Stage stage) {
  std::map<uint32_t, Tool> tools = toolsOf(events);
  std::erase_if(events, [&](const Event& event) { return tools[event.process] == Tool::Runner; });
  const StringRef jobserver = jobserverPath();
  std::optional<StringRef> justTried;
  size_t kept = 0;
  for (const Event& event : events) {
    const bool checksTried = event.call == Call::Stat && event.path == justTried;
    justTried = triesTemporaryFolder(event) ? std::optional(event.path) : std::nullopt;
    const bool namesFile = event.looksUp() || event.writes();
    const bool isNoise = justTried || checksTried || isKernelNoise(event, plan) ||
                         event.path.empty() || event.path == jobserver ||
                         (stage == Stage::Link && describesMachine(event.path));
    if (!namesFile || !isNoise)
      events[kept++] = event;
  }
  events.resize(kept);
}

} // namespace cairn
