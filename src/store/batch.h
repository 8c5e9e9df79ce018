#pragma once

#include "store/anchor.h"

namespace cairn {

/// Writes that Store::commit makes visible together.
struct Batch {
  struct NewObject {
    ObjectId id;
    ObjectKind kind;
    Object object;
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

  ObjectId add(ObjectKind kind, Object object) {
    const ObjectId id = objectId(object.bytes, object.refs);
    objects.push_back({id, kind, std::move(object)});
    return id;
  }
  bool empty() const {
    return objects.empty() && entries.empty() && hints.empty() && anchors.empty();
  }
};

} // namespace cairn
