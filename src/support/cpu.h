// The processor's identity. Each architecture has a file of its own behind this one.
#pragma once

#include <string>

namespace cairn {

/// Everything about this processor that `-march=native` can depend on, as opaque bytes. It is the
/// same on each of a machine's like cores.
std::string describeCpu();

} // namespace cairn
