// The launcher's part of `cairn run`.
#pragma once

#include "jit/protocol.h"
#include "job/settings.h"

namespace cairn::jit {

/// Becomes the program, or its supervisor. It returns only if a compile or the link has failed and
/// has said why, or with an error.
Error startProgram(const Settings& settings, const Request& request,
                   std::vector<std::string> arguments, Place place);

} // namespace cairn::jit
