// The checksums of a back end's input, which would take more room than the delta of its output.
// The output has them too, close together in its line table, so most are stored as their places.
#pragma once

#include "support/error.h"

#include <string>
#include <variant>
#include <vector>

namespace cairn {

/// Each is the distance from the last place in the output, or else the sum's bytes.
using StoredChecksums = std::vector<std::variant<int64_t, std::string>>;

/// `checksums` are MD5s in lower-case hex.
StoredChecksums locateChecksums(ArrayRef<std::string> checksums, StringRef output);
std::vector<std::string> restoreChecksums(const StoredChecksums& stored, StringRef output);

} // namespace cairn
