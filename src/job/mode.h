// How closely a compile's objects follow the plain compiler's.
#pragma once

#include <cstdint>

namespace cairn {

/// What CAIRN_MODE chooses. The numbers are stored.
enum class Mode : uint8_t {
  Exact,     ///< Outputs are the plain command's, byte for byte.
  Functions, ///< Objects are assembled from fragments, and are equivalent to clang's.
};
constexpr Mode lastOf(Mode) { return Mode::Functions; }
constexpr const char* nameOf(Mode mode) { return mode == Mode::Exact ? "exact" : "functions"; }

} // namespace cairn
