// CAIRN_VERIFY: comparing what cairn would deliver with what the plain compiler does.
#pragma once

#include "job/schema.h"

namespace cairn {

/// A compile's effects, with its files reduced to their content ids.
struct Delivery {
  int exitCode = 0;
  StoredResult result;

  static Delivery of(const Execution& execution);
};

/// Names the first part that differs: "stderr", "a.o".
std::optional<std::string> findDifference(const Delivery& ours, const Delivery& plain);

} // namespace cairn
