// One binary encoding for everything that cairn stores or sends.
//
//   unsigned, bool, enum  ULEB128
//   signed                ULEB128 of the zigzag form
//   Digest                32 bytes
//   string, StringRef     length, bytes
//   vector                count, elements
//   optional              0 | 1, value
//   variant               index, value
//   struct                its fields in order
//
// A struct takes part by listing its fields once, for both directions:
//
//   static auto fields(auto& self) { return std::tie(self.path, self.size); }
//
// An enum takes part by declaring `constexpr E lastOf(E)`, so that no other number is accepted.
#pragma once

#include "support/digest.h"

#include <concepts>
#include <limits>
#include <variant>
#include <vector>

namespace cairn {

template <class T>
concept HasFields = requires(T& value) { T::fields(value); };

class Encoder {
public:
  void put(std::unsigned_integral auto number) { putNumber(number); }
  void put(std::signed_integral auto number) {
    const int64_t wide = number;
    putNumber((static_cast<uint64_t>(wide) << 1) ^ static_cast<uint64_t>(wide >> 63));
  }
  template <class E>
    requires std::is_enum_v<E>
  void put(E value) {
    putNumber(static_cast<uint64_t>(value));
  }
  void put(const Digest& digest) { bytes_ += digest.raw(); }
  void put(StringRef text) {
    putNumber(text.size());
    bytes_ += text;
  }
  template <class T> void put(const std::vector<T>& items) {
    putNumber(items.size());
    for (const T& item : items)
      put(item);
  }
  template <class T> void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value)
      put(*value);
  }
  template <class... Ts> void put(const std::variant<Ts...>& value) {
    putNumber(value.index());
    std::visit([&](const auto& held) { put(held); }, value);
  }
  template <HasFields T> void put(const T& value) {
    std::apply([&](const auto&... field) { (put(field), ...); }, T::fields(value));
  }

  std::string take() { return std::move(bytes_); }

private:
  void putNumber(uint64_t number);

  std::string bytes_;
};

/// After the first malformed value every read yields an empty one, and `finish` fails. A decoded
/// StringRef points into the input.
class Decoder {
public:
  explicit Decoder(StringRef bytes) : rest_(bytes) {}

  template <std::unsigned_integral T> void get(T& number) {
    number = static_cast<T>(getNumber(std::numeric_limits<T>::max()));
  }
  template <std::signed_integral T> void get(T& number) {
    const uint64_t zigzag = getNumber(std::numeric_limits<std::make_unsigned_t<T>>::max());
    number = static_cast<T>((zigzag >> 1) ^ -(zigzag & 1));
  }
  template <class E>
    requires std::is_enum_v<E>
  void get(E& value) {
    value = static_cast<E>(getNumber(static_cast<uint64_t>(lastOf(E{}))));
  }
  void get(Digest& digest);
  void get(StringRef& text) { text = getBytes(getNumber(rest_.size())); }
  void get(std::string& text) { text = getBytes(getNumber(rest_.size())); }
  template <class T> void get(std::vector<T>& items) {
    items.resize(getNumber(rest_.size())); // Every element takes at least a byte.
    for (T& item : items)
      get(item);
  }
  template <class T> void get(std::optional<T>& value) {
    if (getNumber(1) != 0)
      get(value.emplace());
  }
  template <class... Ts> void get(std::variant<Ts...>& value) {
    const uint64_t wanted = getNumber(sizeof...(Ts) - 1);
    uint64_t index = 0;
    ((index++ == wanted ? get(value.template emplace<Ts>()) : void()), ...);
  }
  template <HasFields T> void get(T& value) {
    std::apply([&](auto&... field) { (get(field), ...); }, T::fields(value));
  }

  /// Fails if a value was malformed, or if bytes are left over.
  Error finish() const;

private:
  uint64_t getNumber(uint64_t limit);
  StringRef getBytes(uint64_t count);
  void fail();

  StringRef rest_;
  bool failed_ = false;
};

template <class T> std::string encode(const T& value) {
  Encoder encoder;
  encoder.put(value);
  return encoder.take();
}

template <class T> Expected<T> decode(StringRef bytes) {
  Decoder decoder(bytes);
  T value{};
  decoder.get(value);
  CAIRN_TRY(decoder.finish());
  return value;
}

} // namespace cairn
