// What a caller hands to the store to write.
#pragma once

#include "store/anchor.h"

#include <functional>

namespace cairn {

/// Where to look for an object that a new one resembles, and can be stored as a delta of. It
/// changes nothing but the room and the time that the object takes.
struct Kinship {
  std::optional<ObjectId> earlier; ///< Its last version, which need not be in the store.
  /// Failing that, the latest objects of this family are compared with it. Families should be few.
  std::string family;
};

/// What to favour in storing a batch's objects. Fast makes no columns and no deltas.
enum class Packing : uint8_t { Small, Fast };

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
  /// An entry that is made from what its key leads to, with no other writer in between. A commit
  /// that has to repair the index starts again, so `amend` may be given its own result.
  struct Amendment {
    ActionKey key;
    std::function<Object(std::optional<Object>)> amend;
  };
  struct NewHint {
    HintKey key;
    std::string bytes;
  };

  std::vector<NewObject> objects;
  std::vector<NewEntry> entries; ///< Each replaces what its key led to.
  std::vector<NewHint> hints;
  std::vector<Anchor> anchors;
  std::vector<Amendment> amendments;
  Packing packing = Packing::Small;

  ObjectId add(ObjectKind kind, Object object, Kinship kinship = {}) {
    const ObjectId id = objectId(object.bytes, object.refs);
    objects.push_back({id, kind, std::move(object), std::move(kinship)});
    return id;
  }
  bool empty() const {
    return objects.empty() && entries.empty() && hints.empty() && anchors.empty() &&
           amendments.empty();
  }
};

} // namespace cairn
