// The totals that `cairn stats` prints, in one small file beside the store.
//
//   counters := total:u64le[64] bypass:u64le[64] checkpoint:u64le[64] fragment_use:u64le[64]
//
// Each array is indexed by its enum. A short or missing file reads as zeros.
#pragma once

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
};

class Counters {
public:
  static std::string pathIn(const std::string& storeFolder) {
    return storeFolder + "/cairn.counters";
  }
  static Expected<Counters> read(const std::string& storeFolder);
  static Error add(const std::string& storeFolder, const JobReport& report);
  static Error zero(const std::string& storeFolder);

  uint64_t operator[](Total total) const { return totals_[static_cast<size_t>(total)]; }
  uint64_t operator[](BypassReason reason) const { return bypasses_[static_cast<size_t>(reason)]; }
  uint64_t operator[](CheckpointUse use) const { return checkpoints_[static_cast<size_t>(use)]; }
  uint64_t operator[](FragmentUse use) const { return fragmentUses_[static_cast<size_t>(use)]; }

private:
  using Row = std::array<llvm::support::ulittle64_t, 64>;

  static Error update(const std::string& storeFolder, function_ref<void(Counters&)> change);
  void count(const JobReport& report);

  Row totals_{};
  Row bypasses_{};
  Row checkpoints_{};
  Row fragmentUses_{};
};

} // namespace cairn
