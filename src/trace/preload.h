// Running a command with the shim in each of its processes.
#pragma once

#include "support/process.h"

namespace cairn {

struct Preload {
  /// A descriptor for the shim, which finds its number in the variable.
  struct Descriptor {
    const char* variable;
    int fd;
  };

  std::string shimPath; ///< Of libcairn-trace.so.
  std::vector<Descriptor> descriptors;
};

/// As runAttended does.
Expected<CapturedRun> runPreloaded(const std::string& program, ArrayRef<std::string> arguments,
                                   const Preload& preload);

} // namespace cairn
