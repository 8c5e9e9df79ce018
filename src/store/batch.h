#pragma once

#include "store/anchor.h"

namespace cairn {

/// Where to look for an object that a new one resembles, and can be stored as a delta of. It
/// changes nothing but the room and the time that the object takes.
struct Kinship {
  std::optional<ObjectId> earlier; ///< Its last version, which need not be in the store.
  /// Failing that, the latest objects of this family are compared with it. Families should be few.
  std::string family;
};

/// Writes that Store::commit makes visible together.
struct Batch {
  struct NewObject {
    ObjectId id;
    ObjectKind kind;
    Object object;
    Kinship kinship;
  };
  struct NewEntry {
    ActionKey key;
    Object value;
  };
  struct NewHint {
    HintKey key;
    std::string bytes;
  };

  std::vector<NewObject> objects;
  std::vector<NewEntry> entries; ///< Each replaces what its key led to.
  std::vector<NewHint> hints;
  std::vector<Anchor> anchors;

  ObjectId add(ObjectKind kind, Object object, Kinship kinship = {}) {
    const ObjectId id = objectId(object.bytes, object.refs);
    objects.push_back({id, kind, std::move(object), std::move(kinship)});
    return id;
  }
  bool empty() const {
    return objects.empty() && entries.empty() && hints.empty() && anchors.empty();
  }
};

} // namespace cairn
