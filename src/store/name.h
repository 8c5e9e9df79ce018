// The short form of ids and keys that the store keeps in its files.
#pragma once

#include "store/object.h"

#include <algorithm>

namespace cairn::store {

enum class Space : uint8_t { Object, Entry, Hint };

/// What a record or a hint is filed under: the first 160 bits of its id or key. A name stands in
/// each record and each row of the index, which is most of what a small record takes. Names sort
/// as their bytes do.
struct Name {
  Space space = Space::Object;
  std::array<uint8_t, 20> digest{};

  static Name of(const ObjectId& id) { return in(Space::Object, id.digest); }
  static Name of(const ActionKey& key) { return in(Space::Entry, key.digest); }
  static Name of(const HintKey& key) { return in(Space::Hint, key.digest); }
  auto operator<=>(const Name&) const = default;

private:
  static Name in(Space space, const Digest& whole) {
    Name name{space};
    std::copy_n(whole.bytes.begin(), name.digest.size(), name.digest.begin());
    return name;
  }
};

template <class Keys> std::vector<Name> namesOf(const Keys& keys) {
  std::vector<Name> names;
  names.reserve(keys.size());
  for (const auto& key : keys)
    names.push_back(Name::of(key));
  return names;
}

} // namespace cairn::store
