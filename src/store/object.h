// What the store holds: objects named by their contents, and entries named by a key.
#pragma once

#include "support/digest.h"

#include <string>
#include <vector>

namespace cairn {

/// The BLAKE3 of an object's references and bytes. A file's content id is the id of an object
/// with the file's bytes and no references.
using ObjectId = Id<struct ObjectTag>;
/// Names an entry of the action cache.
using ActionKey = Id<struct ActionTag>;
/// Names a hint: a small note that only saves time, is true only on this machine, and may vanish.
using HintKey = Id<struct HintTag>;

/// Bytes, and references that keep other objects from eviction.
struct Object {
  std::vector<ObjectId> refs;
  std::string bytes;

  bool operator==(const Object&) const = default;
};

/// What an object's size is counted under. It is no part of the id.
enum class ObjectKind : uint8_t { Output, Source, Metadata, Anchor };
constexpr ObjectKind lastOf(ObjectKind) { return ObjectKind::Anchor; }

/// A hasher that gives an object's id once the object's bytes are appended to it.
inline Hasher objectHasher(ArrayRef<ObjectId> refs = {}) {
  Hasher hasher("object");
  hasher.add(refs.size());
  for (const ObjectId& ref : refs)
    hasher.add(ref);
  return hasher;
}

inline ObjectId objectId(StringRef bytes, ArrayRef<ObjectId> refs = {}) {
  return {objectHasher(refs).append(bytes).finish()};
}

} // namespace cairn
