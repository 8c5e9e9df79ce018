// Readies a spare runner while no job waits for it.
#pragma once

#include "support/error.h"

namespace cairn {

/// Takes now the page faults that a freshly forked compile would take one by one: it copies the
/// pages shared with the parent, and maps the libraries' code. Stops early once `isWanted`.
void prefault(function_ref<bool()> isWanted);

} // namespace cairn
