// The totals that `cairn stats` prints, in one small file beside the store.
//
//   counters := total:u64le[64] bypass:u64le[64] checkpoint:u64le[64] fragment_use:u64le[64]
//               remote_fault:u64le[64] RemoteStanding[16]
//
// Each array of numbers is indexed by its enum. A short or missing file reads as zeros.
#pragma once

#include "job/remote_spec.h"
#include "job/remote_standing.h"
#include "job/report.h"

#include <llvm/Support/Endian.h>

namespace cairn {

/// The numbers are stored: add new totals at the end.
enum class Total : uint8_t {
  Hits,
  Misses,
  Bypasses,
  ContentKeyHits,
  FailedCompiles,
  BackendsSkipped,
  SavedMicroseconds,
  FragmentsReused,
  FragmentsCompiled,
  RemoteHits,
  PrefixCompiles,
  PrefixFallbacks,
  FunctionsCompiled,
  FunctionsPromoted,
};

class Counters {
public:
  static std::string pathIn(const std::string& storeFolder) {
    return storeFolder + "/cairn.counters";
  }
  static Expected<Counters> read(const std::string& storeFolder);
  static Error add(const std::string& storeFolder, const JobReport& report);
  static Error zero(const std::string& storeFolder);
  /// Reads, changes and writes them, with other processes kept out.
  static Error update(const std::string& storeFolder, function_ref<void(Counters&)> change);

  uint64_t operator[](Total total) const { return totals_[static_cast<size_t>(total)]; }
  uint64_t operator[](BypassReason reason) const { return bypasses_[static_cast<size_t>(reason)]; }
  uint64_t operator[](CheckpointUse use) const { return checkpoints_[static_cast<size_t>(use)]; }
  uint64_t operator[](FragmentUse use) const { return fragmentUses_[static_cast<size_t>(use)]; }
  uint64_t operator[](RemoteFault fault) const { return remoteFaults_[static_cast<size_t>(fault)]; }

  void count(Total total, uint64_t times = 1) { totals_[static_cast<size_t>(total)] += times; }
  void count(const RemoteSpec& remote, RemoteFault fault);
  /// A new remote takes the place of the one that has been unused for longest.
  RemoteStanding& standingOf(const RemoteSpec& remote);
  /// Cancels their debts.
  void forgiveRemotes();

private:
  using Row = std::array<llvm::support::ulittle64_t, 64>;

  void count(const JobReport& report);

  Row totals_{};
  Row bypasses_{};
  Row checkpoints_{};
  Row fragmentUses_{};
  Row remoteFaults_{};
  std::array<RemoteStanding, 2 * maxRemotes> standings_{};
};

} // namespace cairn
