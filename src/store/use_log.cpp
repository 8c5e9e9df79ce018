#include "store/use_log.h"

#include <llvm/ADT/STLExtras.h>

#include <unistd.h>

namespace cairn::store {
namespace {

using Use = Recency::Use;

bool byTagThenNewest(const Use& a, const Use& b) {
  return std::tie(a.tag, b.time) < std::tie(b.tag, a.time);
}

/// Merges a file's uses into `uses`, which stay sorted.
void mergeFile(const std::string& path, std::vector<Use>& uses) {
  const std::string bytes = orNothing(readFile(path)).value_or("");
  const FileTime now = currentFileTime();
  std::vector<Use> added;
  for (size_t at = 0; at + sizeof(Use) <= bytes.size(); at += sizeof(Use)) {
    const auto use = readStruct<Use>(bytes, at);
    added.push_back({use.tag, std::min(use.time, now)});
  }
  if (!std::ranges::is_sorted(added, byTagThenNewest))
    std::ranges::sort(added, byTagThenNewest);
  const std::vector<Use> known = std::exchange(uses, {});
  std::ranges::merge(known, added, std::back_inserter(uses), byTagThenNewest);
  uses.erase(std::ranges::unique(uses, {}, &Use::tag).begin(), uses.end());
}

} // namespace

FileTime Recency::lastUse(const Name& entry) const {
  const uint64_t tag = tagOf(entry);
  const auto found = std::ranges::lower_bound(uses_, tag, {}, &Use::tag);
  return found != uses_.end() && found->tag == tag ? found->time : 0;
}

void Recency::retain(std::vector<uint64_t> tags) {
  llvm::sort(tags);
  std::erase_if(uses_, [&](const Use& use) { return !llvm::binary_search(tags, use.tag); });
}

UseLog::UseLog(const Folder& folder, uint64_t maxBytes) : folder_(folder) {
  const uint64_t limit = maxBytes == 0 ? UINT64_MAX : maxBytes;
  logLimit_ = std::clamp<uint64_t>(limit / 256, 1 << 10, 1 << 20);
  // An entry takes at least ten times as much as its line, so real entries always fit.
  tableLimit_ = std::clamp<uint64_t>(limit / 10, 1 << 10, 256 << 20);
}

Error UseLog::add(ArrayRef<ActionKey> keys) const {
  const FileTime now = currentFileTime();
  llvm::SmallVector<Use> uses;
  for (const ActionKey& key : keys)
    uses.push_back({Recency::tagOf(Name::of(key)), now});
  CAIRN_ASSIGN(const Fd fd, createFile(folder_.uses(), O_APPEND));
  CAIRN_TRY(writeAll(fd.get(), bytesOfAll(uses)));
  const auto size = static_cast<uint64_t>(::lseek(fd.get(), 0, SEEK_CUR));
  // A log that was cut within a use would garble all that follow.
  if (size < logLimit_ && size % sizeof(Use) == 0)
    return Error::success();
  CAIRN_ASSIGN(const std::optional<Lock> lock, folder_.tryLockUpkeep());
  return lock ? fold().takeError() : Error::success();
}

Expected<Recency> UseLog::fold() const {
  Recency recency;
  std::vector<Use>& uses = recency.uses_;
  mergeFile(folder_.recency(), uses);
  mergeFile(folder_.foldingUses(), uses); // Left by a fold that was killed.
  if (statPath(folder_.uses())) {
    CAIRN_TRY(renameFile(folder_.uses(), folder_.foldingUses()));
    mergeFile(folder_.foldingUses(), uses);
  }
  if (const size_t room = tableLimit_ / sizeof(Use); uses.size() > room) {
    std::ranges::sort(uses, std::greater(), &Use::time);
    uses.resize(room);
    llvm::sort(uses, byTagThenNewest);
  }
  // A full disk must not stop the collection that would make room. The next fold tries again.
  if (!llvm::errorToBool(save(recency)))
    CAIRN_TRY(removeFile(folder_.foldingUses()));
  return recency;
}

Error UseLog::save(const Recency& recency) const {
  if (recency.uses_.empty())
    return removeFile(folder_.recency());
  CAIRN_ASSIGN(const Fd fd, createFile(folder_.newRecency(), O_TRUNC));
  if (Error error = writeAll(fd.get(), bytesOfAll(recency.uses_), folder_.newRecency()))
    return llvm::joinErrors(std::move(error), removeFile(folder_.newRecency()));
  return renameFile(folder_.newRecency(), folder_.recency());
}

Error UseLog::clear() const {
  for (const std::string& path :
       {folder_.uses(), folder_.foldingUses(), folder_.recency(), folder_.newRecency()})
    CAIRN_TRY(removeFile(path));
  return Error::success();
}

} // namespace cairn::store
