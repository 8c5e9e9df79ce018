// Finds the calls in an image that need no stub while no source changes, since the callee's body is
// there too and will not be promoted.
#pragma once

#include "jit/image.h"
#include "jit/image_record.h"

namespace cairn::jit {

/// `objects` are those of the bodies.
Expected<std::vector<Shortcut>> findShortcuts(const Image& image, ArrayRef<BakedBody> bodies,
                                              ArrayRef<std::string> objects);

} // namespace cairn::jit
