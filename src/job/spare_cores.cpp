// llvm::JobserverClient does not fit: it makes the shared pipe non-blocking for the whole build,
// and trusts descriptor numbers that make has closed and this process has used since.
#include "job/spare_cores.h"

#include "support/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Threading.h>

#include <unistd.h>

namespace cairn {
namespace {

/// The fourth field of /proc/loadavg is "runnable/all". It counts this process, which stands in
/// for the compile that waits for its answer.
bool hasIdleCore(unsigned claimed) {
  const unsigned cores = llvm::hardware_concurrency().compute_thread_count();
  const std::string load = orNothing(readFile("/proc/loadavg")).value_or("");
  unsigned runnable = 0;
  return claimed + 1 < cores &&
         !StringRef(load).split('/').first.rsplit(' ').second.getAsInteger(10, runnable) &&
         runnable < cores;
}

/// Opening the pipe anew gives a description of our own, which may be non-blocking.
Fd openJobserver(StringRef address) {
  std::string path = address.substr(5).str();
  if (!address.starts_with("fifo:")) {
    int number = 0;
    // All that cairn opens itself is closed on exec, so such a descriptor was not inherited.
    if (address.split(',').first.getAsInteger(10, number) || number <= STDERR_FILENO ||
        ::fcntl(number, F_GETFD) != 0)
      return {};
    path = "/proc/self/fd/" + std::to_string(number);
  }
  struct stat status;
  if (::stat(path.c_str(), &status) != 0 || !S_ISFIFO(status.st_mode))
    return {};
  return orNothing(openFile(path, O_RDWR | O_NONBLOCK)).value_or(Fd());
}

} // namespace

std::optional<StringRef> findJobserver() {
  std::optional<StringRef> found;
  for (StringRef word : llvm::split(environmentValue("MAKEFLAGS").value_or(""), ' ')) {
    if (word == "--")
      break; // Variables follow.
    if (word.consume_front("--jobserver-auth=") || word.consume_front("--jobserver-fds="))
      found = word;
  }
  return found;
}

bool SpareCores::takeToken() {
  const std::optional<StringRef> address = findJobserver();
  if (!address)
    return true;
  if (!jobserver_)
    jobserver_ = openJobserver(*address);
  char token = 0;
  if (!jobserver_ || ::read(jobserver_.get(), &token, 1) != 1)
    return false;
  tokens_ += token;
  return true;
}

bool SpareCores::claim() {
  if (!hasIdleCore(claimed_) || !takeToken())
    return false;
  ++claimed_;
  return true;
}

void SpareCores::release() {
  claimed_ = 0;
  if (!tokens_.empty())
    llvm::consumeError(writeAll(jobserver_.get(), std::exchange(tokens_, {})));
}

} // namespace cairn
