// The server's checkpoints, and which of them to keep within the memory budget.
//
// The least recently used go first, but a file that somebody is editing is the likeliest to come
// again: it counts as used two hours later than it was, so that a whole rebuild does not push it
// out. For a checkpoint in an edited header it is a quarter of an hour.
#pragma once

#include "frontend/host.h"
#include "support/channel.h"

#include <list>
#include <map>
#include <set>

namespace cairn {

/// Requests that could share a checkpoint.
using Lineage = Id<struct LineageTag>;
Lineage lineageOf(const CompileRequest& request);

enum class Interest : uint8_t { Built, HeaderEdited, SourceEdited };

/// Dropping it closes its channels, which ends its processes.
struct Checkpoint {
  /// A runner that has taken its page faults ahead, and waits for a job.
  struct Spare {
    Channel channel;
    pid_t pid = 0; ///< Zero until it is ready.
    uint64_t bytes = 0;
  };

  Lineage lineage;
  CheckpointPlace place;
  pid_t pid = 0;
  Channel control;
  uint64_t bytes = 0;
  std::optional<Spare> spare;
  std::chrono::steady_clock::time_point rank;
};

class CheckpointTable {
public:
  using Clock = std::chrono::steady_clock;

  /// It takes the place of one at the same line. A header's includers are built in the same order
  /// each time, so if they do not all fit, each would push out one that is about to be needed: such
  /// a newcomer is dropped instead.
  void add(Checkpoint checkpoint, uint64_t budget = UINT64_MAX);
  void remove(pid_t pid);

  /// The deepest first.
  std::vector<Checkpoint*> of(const Lineage& lineage);
  std::list<Checkpoint>& all() { return all_; }

  void markUsed(const Lineage& lineage, Interest interest, Clock::time_point now);
  /// Drops what does not fit.
  void trim(uint64_t budget, size_t maxCheckpoints = SIZE_MAX);
  uint64_t totalBytes() const;
  bool wasEvicted(const Lineage& lineage) const { return evicted_.contains(lineage); }

private:
  bool wouldDisplaceItsLike(const Checkpoint& checkpoint, uint64_t budget) const;

  std::list<Checkpoint> all_;
  std::set<Lineage> evicted_;
  std::map<Lineage, Clock::time_point> editedRanks_;
};

} // namespace cairn
