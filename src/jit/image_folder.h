// The folder that a program starts from on this machine. See the end of runtime/board.h.
#pragma once

#include "runtime/host.h"
#include "support/file.h"

namespace cairn::jit {

Error placeFiles(const std::string& folder, ArrayRef<runtime::Launch::File> files);

Expected<Fd> listenForPrograms(const std::string& folder);

} // namespace cairn::jit
