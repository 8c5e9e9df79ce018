// What `cairn server status` and `cairn server stop` do about couriers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cairn {

struct CourierStatus {
  int32_t pid = 0;
  uint64_t queuedBytes = 0;
};

/// One for each of this user's couriers for the store.
std::vector<CourierStatus> queryCouriers(const std::string& storeFolder);

/// Has them finish their uploads, and waits until they are gone. Every remote then starts afresh.
/// Gives their number.
size_t stopCouriers(const std::string& storeFolder);

} // namespace cairn
