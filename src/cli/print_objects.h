// Stored objects as text.
#pragma once

#include "store/store.h"

namespace cairn {

/// Prints what a typed object says, and any other object's bytes as they are.
void printObject(const Object& object);

/// Prints a job with its result and its include tree.
Error printJob(Store& store, const ObjectId& id);

} // namespace cairn
