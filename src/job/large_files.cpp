#include "job/large_files.h"

#include "job/claim.h"
#include "job/file_digests.h"

namespace cairn {
namespace {

/// A smaller file is hashed in less time than its digest takes to commit.
constexpr uint64_t leastSize = 4 << 20;

} // namespace

void hashLargeFiles(Store& store, const std::string& storeFolder, ArrayRef<std::string> paths) {
  std::vector<ActionKey> claimedByOthers;
  for (const std::string& path : paths) {
    Batch learnt;
    FileDigests digests(store, learnt);
    const auto status = statPath(path);
    if (!status || status->size < leastSize || digests.knows(*status))
      continue;
    const ActionKey key{Digest::of(status->raw())};
    if (const std::optional<Fd> claim = claimWork(storeFolder, key)) {
      llvm::consumeError(digests.of(path, *status).takeError());
      if (!learnt.empty())
        llvm::consumeError(store.commit(learnt));
    } else {
      claimedByOthers.push_back(key);
    }
  }
  for (const ActionKey& key : claimedByOthers)
    awaitBackground(storeFolder, key);
}

} // namespace cairn
