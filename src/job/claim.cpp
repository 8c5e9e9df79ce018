#include "job/claim.h"

#include "job/counters.h"

#include <llvm/Support/Endian.h>

#include <csignal>
#include <thread>

namespace cairn {
namespace {

/// Linux's process ids are below this. Each key has as many bytes.
constexpr off_t processLimit = 1 << 22;
constexpr off_t keyLimit = off_t(1) << 32;

off_t startOf(const ActionKey& key) {
  return llvm::support::endian::read32le(key.digest.bytes.data()) * processLimit;
}

struct flock rangeOf(off_t start, off_t end) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = end - start};
}

bool hasDueWork(int file, off_t start, off_t end) {
  struct flock found = rangeOf(start, end);
  if (start >= end || ::fcntl(file, F_OFD_GETLK, &found) != 0 || found.l_type == F_UNLCK)
    return false;
  const auto process = static_cast<pid_t>(found.l_start % processLimit);
  return process == 0 || (::kill(process, 0) != 0 && errno == ESRCH) ||
         hasDueWork(file, start, found.l_start) || hasDueWork(file, found.l_start + 1, end);
}

} // namespace

std::optional<Fd> claimWork(const std::string& storeFolder, const ActionKey& key) {
  return claimWorkAfter(storeFolder, key, 0);
}

std::optional<Fd> claimWorkAfter(const std::string& storeFolder, const ActionKey& key,
                                 pid_t process) {
  auto file = orNothing(openFile(Counters::pathIn(storeFolder), O_RDWR | O_CREAT));
  const struct flock range = rangeOf(startOf(key) + process, startOf(key) + process + 1);
  if (!file || ::fcntl(file->get(), F_OFD_SETLK, &range) != 0)
    return std::nullopt;
  return file;
}

void awaitBackground(const std::string& storeFolder, std::optional<ActionKey> key,
                     std::chrono::seconds patience) {
  using namespace std::chrono_literals;
  const auto file = orNothing(openFile(Counters::pathIn(storeFolder), O_RDONLY));
  const off_t start = key ? startOf(*key) : 0;
  const off_t end = start + (key ? 1 : keyLimit) * processLimit;
  for (auto waited = 0ms; file && waited < patience && hasDueWork(file->get(), start, end);
       waited += 1ms)
    std::this_thread::sleep_for(1ms);
}

} // namespace cairn
