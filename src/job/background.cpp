#include "job/background.h"

#include "job/claim.h"

#include <unistd.h>

namespace cairn {

bool runInBackground(const std::string& storeFolder, const ActionKey& key,
                     function_ref<void()> work) {
  // The lock belongs to the open file, so it passes to the child with no gap.
  const std::optional<Fd> claim = claimWork(storeFolder, key);
  const auto nothing = orNothing(openFile("/dev/null", O_RDWR));
  if (!claim || !nothing)
    return false;
  const pid_t child = ::fork();
  if (child != 0)
    return child > 0;
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::dup2(nothing->get(), stream);
  // Out of Ctrl-C's reach. A session of its own would get a share of the CPU whatever its niceness.
  ::setpgid(0, 0);
  work();
  ::_exit(0);
}

} // namespace cairn
