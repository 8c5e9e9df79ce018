#include "job/background.h"

#include "job/claim.h"
#include "support/process.h"

#include <unistd.h>

namespace cairn {
namespace {

/// A smaller store is collected in about the time of a compile.
constexpr uint64_t largeStore = 100'000'000;
/// Where children end with their job, as in a sandbox, the store grows by this part of its limit
/// before a job collects it itself.
constexpr uint64_t slacksPerStore = 20;

bool runDetached(function_ref<void()> work) {
  const auto nothing = orNothing(openFile("/dev/null", O_RDWR));
  const pid_t child = nothing ? ::fork() : -1;
  if (child != 0)
    return child > 0;
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::dup2(nothing->get(), stream);
  // Out of Ctrl-C's reach. A session of its own would get a share of the CPU whatever its niceness.
  ::setpgid(0, 0);
  work();
  ::_exit(0);
}

void trimAlone(const Settings& settings) {
  closeAllBut({}); // The build's pipes, and the job's claim.
  std::ignore = ::chdir("/");
  if (const auto store = orNothing(Store::open(settings.folder, settings.maxSize)))
    llvm::consumeError((*store)->trim());
}

} // namespace

bool runInBackground(const std::string& storeFolder, const ActionKey& key,
                     function_ref<void()> work) {
  // The lock belongs to the open file, so it passes to the child with no gap.
  const std::optional<Fd> claim = claimWork(storeFolder, key);
  return claim && runDetached(work);
}

void trimStore(Store& store, const Settings& settings) {
  const uint64_t excess = orNothing(store.excess()).value_or(0);
  if (excess == 0)
    return;
  const bool canWait = settings.server && settings.maxSize >= largeStore &&
                       excess < settings.maxSize / slacksPerStore;
  if (!canWait || !runDetached([&] { trimAlone(settings); }))
    llvm::consumeError(store.trim());
}

} // namespace cairn
