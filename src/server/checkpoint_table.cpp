#include "server/checkpoint_table.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;

/// A spare takes as much memory again as its checkpoint, and people edit few files at a time.
constexpr size_t maxSpares = 8;
constexpr auto sourceBonus = 120min;
constexpr auto headerBonus = 15min;
constexpr size_t maxPerLineage = 5;

constexpr size_t maxRemembered = 100'000;

} // namespace

Lineage lineageOf(const CompileRequest& request) {
  return {Hasher("lineage").add(encode(request.command)).add(encode(request.display)).finish()};
}

bool CheckpointTable::wouldDisplaceItsLike(const Checkpoint& checkpoint, uint64_t budget) const {
  const auto first = std::ranges::min_element(all_, {}, &Checkpoint::rank);
  return totalBytes() + checkpoint.bytes > budget && first != all_.end() &&
         !checkpoint.place.isInSource && first->place.file == checkpoint.place.file;
}

void CheckpointTable::add(Checkpoint checkpoint, uint64_t budget) {
  if (wouldDisplaceItsLike(checkpoint, budget)) {
    evicted_.insert(checkpoint.lineage);
    return;
  }
  // A file that is being edited stays so when a changed header makes it start anew.
  if (const auto rank = editedRanks_.find(checkpoint.lineage); rank != editedRanks_.end())
    checkpoint.rank = rank->second;
  all_.remove_if([&](const Checkpoint& other) {
    return other.lineage == checkpoint.lineage && other.place.file == checkpoint.place.file &&
           other.place.line == checkpoint.place.line;
  });
  // The shallowest serve the most edits.
  if (const auto siblings = of(checkpoint.lineage); siblings.size() >= maxPerLineage)
    remove(siblings.front()->pid);
  evicted_.erase(checkpoint.lineage);
  all_.push_back(std::move(checkpoint));
}

void CheckpointTable::remove(pid_t pid) {
  all_.remove_if([&](const Checkpoint& checkpoint) { return checkpoint.pid == pid; });
}

std::vector<Checkpoint*> CheckpointTable::of(const Lineage& lineage) {
  std::vector<Checkpoint*> found;
  for (Checkpoint& checkpoint : all_)
    if (checkpoint.lineage == lineage)
      found.push_back(&checkpoint);
  llvm::sort(found, [](const Checkpoint* a, const Checkpoint* b) {
    return a->place.textBytes > b->place.textBytes;
  });
  return found;
}

void CheckpointTable::markUsed(const Lineage& lineage, Interest interest, Clock::time_point now) {
  if (interest == Interest::SourceEdited)
    editedRanks_[lineage] = now + sourceBonus;
  for (Checkpoint* checkpoint : of(lineage)) {
    const bool servesHeader = interest == Interest::HeaderEdited && !checkpoint->place.isInSource;
    const std::chrono::minutes bonus = interest == Interest::SourceEdited ? sourceBonus
                                       : servesHeader                     ? headerBonus
                                                                          : 0min;
    checkpoint->rank = std::max(checkpoint->rank, now + bonus);
  }
}

void CheckpointTable::trim(uint64_t budget, size_t maxCheckpoints) {
  all_.sort([](const Checkpoint& a, const Checkpoint& b) { return a.rank > b.rank; });
  // Spares get at most a quarter of the budget.
  size_t spares = 0;
  uint64_t spareBytes = 0;
  for (Checkpoint& checkpoint : all_) {
    if (!checkpoint.spare)
      continue;
    spareBytes += checkpoint.spare->bytes;
    if (++spares > maxSpares || spareBytes > budget / 4)
      checkpoint.spare.reset();
  }
  if (evicted_.size() + editedRanks_.size() > maxRemembered) {
    evicted_.clear();
    editedRanks_.clear();
  }
  for (; !all_.empty() && (totalBytes() > budget || all_.size() > maxCheckpoints); all_.pop_back())
    evicted_.insert(all_.back().lineage);
}

uint64_t CheckpointTable::totalBytes() const {
  uint64_t total = 0;
  for (const Checkpoint& checkpoint : all_)
    total += checkpoint.bytes + (checkpoint.spare ? checkpoint.spare->bytes : 0);
  return total;
}

} // namespace cairn
