// Structs as the bytes that they have in memory, for formats that are laid out as structs.
#pragma once

#include "support/error.h"

#include <cstring>
#include <type_traits>

namespace cairn {

/// A type with no padding, so that equal values have equal bytes.
template <class T>
concept Unpadded = std::has_unique_object_representations_v<T>;

template <Unpadded T> StringRef bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Of the elements of a vector or an ArrayRef.
template <class Values>
  requires Unpadded<typename Values::value_type>
StringRef bytesOfAll(const Values& values) {
  return {reinterpret_cast<const char*>(values.data()),
          values.size() * sizeof(typename Values::value_type)};
}

/// The inverse of bytesOf. `bytes` must be long enough.
template <class T> T readStruct(StringRef bytes, size_t offset = 0) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

} // namespace cairn
