// BLAKE3 digests, and distinct id types made of them.
#pragma once

#include "support/error.h"

#include <llvm/Support/BLAKE3.h>

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

namespace cairn {

struct Digest {
  std::array<uint8_t, 32> bytes{};

  static Digest of(StringRef data);
  static std::optional<Digest> fromHex(StringRef hex);
  std::string hex() const;
  StringRef raw() const { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
  auto operator<=>(const Digest&) const = default;
};

/// A digest that names one sort of thing, and cannot be passed for another sort.
template <class Tag> struct Id {
  Digest digest;

  auto operator<=>(const Id&) const = default;
  static auto fields(auto& self) { return std::tie(self.digest); }
};

/// Hashes a sequence of values so that different sequences never run together.
class Hasher {
public:
  /// `domain` keeps digests of different purposes apart.
  explicit Hasher(StringRef domain) { add(domain); }

  Hasher& add(StringRef text) { return add(text.size()).append(text); }
  Hasher& add(const Digest& digest) { return append(digest.raw()); }
  Hasher& add(uint64_t number);
  template <class Tag> Hasher& add(const Id<Tag>& id) { return add(id.digest); }

  /// Adds bytes with no length before them, for one last value that arrives in pieces.
  Hasher& append(StringRef bytes);
  Digest finish();

private:
  llvm::BLAKE3 state_;
};

/// A fast checksum (XXH3) against accidents.
uint64_t checksum(StringRef bytes);

} // namespace cairn
