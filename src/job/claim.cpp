#include "job/claim.h"

#include "job/counters.h"

#include <llvm/Support/Endian.h>

#include <thread>

namespace cairn {
namespace {

/// A length of zero means every byte.
struct flock rangeOf(std::optional<ActionKey> key, short type) {
  const off_t start = key ? llvm::support::endian::read32le(key->digest.bytes.data()) : 0;
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = key ? 1 : 0};
}

} // namespace

std::optional<Fd> claimWork(const std::string& storeFolder, const ActionKey& key) {
  auto file = orNothing(openFile(Counters::pathIn(storeFolder), O_RDWR | O_CREAT));
  const struct flock range = rangeOf(key, F_WRLCK);
  if (!file || ::fcntl(file->get(), F_OFD_SETLK, &range) != 0)
    return std::nullopt;
  return file;
}

void awaitBackground(const std::string& storeFolder, std::optional<ActionKey> key) {
  using namespace std::chrono_literals;
  const auto file = orNothing(openFile(Counters::pathIn(storeFolder), O_RDONLY));
  for (auto waited = 0ms; file && waited < 2s; waited += 1ms) {
    struct flock range = rangeOf(key, F_WRLCK);
    if (::fcntl(file->get(), F_OFD_GETLK, &range) != 0 || range.l_type == F_UNLCK)
      return;
    std::this_thread::sleep_for(1ms);
  }
}

} // namespace cairn
