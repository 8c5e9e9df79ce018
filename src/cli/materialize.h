// `cairn materialize`.
#pragma once

#include "job/settings.h"

namespace cairn {

/// Turns a ticket, or an archive that holds some, into the ordinary file: at `output`, or in place
/// if that is empty.
Error materialize(const Settings& settings, const std::string& input, const std::string& output);

} // namespace cairn
