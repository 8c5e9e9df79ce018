#include "server/checkpoint_table.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;

/// A spare takes as much memory again as its checkpoint, and people edit few files at a time.
constexpr size_t maxSpares = 8;
constexpr size_t maxPerLineage = 5;

constexpr size_t maxRememberedEvictions = 100'000;

} // namespace

Lineage lineageOf(const CompileRequest& request) {
  return {Hasher("lineage").add(encode(request.command)).add(encode(request.display)).finish()};
}

void CheckpointTable::add(Checkpoint checkpoint) {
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
  const std::chrono::minutes bonus = interest == Interest::SourceEdited   ? 120min
                                     : interest == Interest::HeaderEdited ? 15min
                                                                          : 0min;
  // A file that is being edited stays so when a changed header makes it start anew.
  const auto siblings = of(lineage);
  Clock::time_point rank = now + bonus;
  for (const Checkpoint* checkpoint : siblings)
    rank = std::max(rank, checkpoint->rank);
  for (Checkpoint* checkpoint : siblings)
    checkpoint->rank = rank;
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
  if (evicted_.size() > maxRememberedEvictions)
    evicted_.clear();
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
