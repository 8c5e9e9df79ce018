// The resource limits under which a job runs: its client's.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

namespace cairn {

struct SoftLimits {
  std::vector<uint64_t> values;

  static SoftLimits current();
  /// The highest that this process may set.
  static SoftLimits highest();
  void apply() const;

  static auto fields(auto& self) { return std::tie(self.values); }
};

} // namespace cairn
