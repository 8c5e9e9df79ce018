// Parts of clang and LLVM go round the virtual file system: `.incbin`, the depfile, `.dwo` and
// `.gcno` files, `-mllvm` inputs, getenv, the clock. The worker defines those C library functions
// itself, so that the shared libraries call it and nothing is missed.
#pragma once

#include "support/error.h"

namespace cairn {

class LibcWatcher {
public:
  virtual ~LibcWatcher() = default;

  /// These stand in for the call. They give a descriptor, or -1 with errno set.
  virtual int openForReading(StringRef path) = 0;
  virtual int openForWriting(StringRef path, int flags) = 0;
  virtual void remove(StringRef path) = 0;
  virtual bool isTerminal(int fd) = 0;

  /// These precede the call.
  virtual void lookingUp(StringRef path) = 0;
  virtual void listing(StringRef path) = 0;
  virtual void resolving(StringRef path) = 0;
  virtual void readingVariable(StringRef name) = 0;
  virtual void readingClock() = 0;
};

/// Sends the calls to `watcher`, or to nobody, until it is destroyed. A watcher's own calls are
/// not watched.
class LibcWatch {
public:
  explicit LibcWatch(LibcWatcher* watcher);
  LibcWatch(const LibcWatch&) = delete;
  LibcWatch& operator=(const LibcWatch&) = delete;
  ~LibcWatch();

private:
  LibcWatcher* previous_;
};

} // namespace cairn
