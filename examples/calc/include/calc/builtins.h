// The functions that an expression may call.
#pragma once

#include <cstddef>
#include <cstdint>

namespace calc {

using Number = std::uint64_t; // Arithmetic wraps around.

struct Builtin {
  const char* name;
  Number (*apply)(Number);
};

const Builtin* findBuiltin(const char* name, std::size_t length);

} // namespace calc
