// The signals that a supervisor passes on to its program.
#pragma once

#include "support/file.h"

#include <vector>

namespace cairn::jit {

struct Signal {
  int number = 0;
  bool isFromTerminal = false; ///< It has then reached the whole process group.

  bool asksToEnd() const;
};

/// From now on they only make the descriptor readable. One that is ignored stays so.
Expected<Fd> catchSignals();
std::vector<Signal> takeSignals(int fd);

/// Ends this process as one with this status of waitpid did.
[[noreturn]] void endAs(int status);

} // namespace cairn::jit
