#include "daemon/limits.h"

#include <algorithm>
#include <array>

#include <sys/resource.h>

namespace cairn {
namespace {

constexpr std::array resources{RLIMIT_AS,    RLIMIT_CORE,   RLIMIT_CPU,  RLIMIT_DATA,
                               RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_STACK};

/// Clang raises its own limit to this.
constexpr uint64_t leastStackBytes = 8 << 20;

SoftLimits read(rlim_t rlimit::* which) {
  SoftLimits limits;
  for (const auto resource : resources) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limits.values.push_back(limit.*which);
  }
  return limits;
}

} // namespace

SoftLimits SoftLimits::current() { return read(&rlimit::rlim_cur); }
SoftLimits SoftLimits::highest() { return read(&rlimit::rlim_max); }

void SoftLimits::apply() const {
  for (size_t i = 0; i < std::min(values.size(), resources.size()); ++i) {
    rlimit limit{};
    ::getrlimit(resources[i], &limit);
    const uint64_t wanted =
        resources[i] == RLIMIT_STACK ? std::max(values[i], leastStackBytes) : values[i];
    limit.rlim_cur = std::min<uint64_t>(wanted, limit.rlim_max);
    ::setrlimit(resources[i], &limit);
  }
}

} // namespace cairn
