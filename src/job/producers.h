// Finds the job behind a file. Its contents alone do not tell: two checkouts may make equal objects
// from their own sources. So each content id lists the places where jobs wrote it, and a file
// belongs to the job whose place is nearest to its own. That also finds the job of a copy, or of an
// archive's member.
#pragma once

#include "job/schema.h"

namespace cairn {

/// The absolute path of a file, without symbolic links if it exists.
std::string placeOf(StringRef directory, StringRef path);

/// Higher for places that share more of their folders, and highest for equal ones.
size_t nearness(StringRef place, StringRef other);

void addProducer(Batch& pending, const ObjectId& content, Producer producer);

/// The newest of the nearest. Only the newest of all is sure to have its record in the store.
std::optional<Producer> findProducer(Store& store, const ObjectId& content, StringRef place = "");

} // namespace cairn
