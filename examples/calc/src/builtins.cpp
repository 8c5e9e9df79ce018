#include "calc/builtins.h"

#include "calc/bits.h"

#include <array>
#include <cstring>

namespace calc {
namespace {

template <unsigned Exponent> constexpr Number power(Number base) {
  if constexpr (Exponent == 0) {
    return 1;
  } else {
    return base * power<Exponent - 1>(base);
  }
}
static_assert(power<3>(2) == 8);

const std::array<Builtin, 5> builtins{{
    {"square", power<2>},
    {"cube", power<3>},
    {"mix", calc_mix},
    {"ones", [](Number value) { return Number(calc_count_ones(value)); }},
    {"swap", [](Number value) { return calc_rotate(value, 32); }},
}};

} // namespace

const Builtin* findBuiltin(const char* name, std::size_t length) {
  for (const Builtin& builtin : builtins) {
    if (std::strlen(builtin.name) == length && std::memcmp(builtin.name, name, length) == 0) {
      return &builtin;
    }
  }
  return nullptr;
}

} // namespace calc
