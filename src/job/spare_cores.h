// Lends a compile the cores that the rest of the build leaves idle. Where the build has a
// jobserver, each one also takes a token from it (GNU make's manual, "POSIX Jobserver
// Interaction").
#pragma once

#include "support/file.h"

namespace cairn {

/// From MAKEFLAGS: "fifo:PATH" or "READ,WRITE". The last one counts.
std::optional<StringRef> findJobserver();

class SpareCores {
public:
  SpareCores() = default;
  SpareCores(const SpareCores&) = delete;
  ~SpareCores() { release(); }

  /// Never waits.
  bool claim();
  void release();

private:
  bool takeToken();

  unsigned claimed_ = 0;
  Fd jobserver_;
  std::string tokens_; ///< Each must go back as it came.
};

} // namespace cairn
