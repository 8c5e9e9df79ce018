// Sizes and durations as people write and read them.
#pragma once

#include "support/error.h"

#include <chrono>
#include <string>

namespace cairn {

/// Reads "1500", "500M", "1.5 GB" or "2GiB". K, M, G and T count in 1000s; Ki, Mi, Gi and Ti in
/// 1024s.
Expected<uint64_t> parseSize(StringRef text);

/// "812 B", "1.5 MB".
std::string formatSize(uint64_t bytes);

/// "35 ms", "4.2 s", "12 min 5 s", "3 h 20 min".
std::string formatDuration(std::chrono::microseconds duration);

} // namespace cairn
