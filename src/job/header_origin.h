// Clang writes the modification times of a precompiled header's inputs into it, so after `touch` it
// is made again, with other bytes. What is compiled with it does not depend on those times, as long
// as they are the present ones. So such a job's facts name the header's *origin* in place of its
// bytes: the command that made it, and that command's facts without the times.
#pragma once

#include "job/execution.h"
#include "job/file_digests.h"

namespace cairn {

/// The origin of the precompiled header with these contents. Nothing if the store does not know the
/// job that made it, or if an input's size or time has changed since, so that clang might refuse
/// it.
std::optional<Digest> findOrigin(Store& store, const ObjectId& header);

/// Restates the facts of a compile that has a `currentHeader`, if that header's origin is known.
void restateByOrigin(Store& store, Execution& execution);

} // namespace cairn
