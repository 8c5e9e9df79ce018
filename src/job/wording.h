// Names and descriptions for the values of an enum.
#pragma once

#include "support/error.h"

#include <array>

namespace cairn {

struct Wording {
  StringRef name;
  StringRef description;
};

template <class E> constexpr size_t countOf = static_cast<size_t>(lastOf(E{})) + 1;

template <class E> struct Wordings {
  std::array<Wording, countOf<E>> all;

  const Wording& operator[](E value) const { return all[static_cast<size_t>(value)]; }
};

/// Takes one wording for each value, in the enum's order.
template <class E, size_t Count> constexpr Wordings<E> makeWordings(const Wording (&list)[Count]) {
  static_assert(Count == countOf<E>);
  return {std::to_array(list)};
}

} // namespace cairn
