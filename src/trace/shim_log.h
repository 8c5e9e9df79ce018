// The shim's end of the trace. Nothing here allocates, locks or changes errno, so it is safe in
// threads, in signal handlers and between vfork and exec.
#pragma once

#include "trace/trace_format.h"

namespace cairn::shim {

struct Entry {
  Call call;
  const char* path = "";
  const char* other = "";
  int error = 0;
  int flags = 0;
  mode_t mode = 0;
  const struct stat* status = nullptr;
};

void log(const Entry& entry);
/// Adds the status of the open file, and its fingerprint if it is fresh and opened for reading.
void logWithFile(Entry entry, int fd);
/// Adds the present status of `path`.
void logWithPath(Entry entry, const char* path);

/// Logs the libraries that the process holds, which plugins have added to since it began.
void logLibraries();
/// For a process that ends without its destructors.
void logHastyExit();

/// `fstatat`, unseen by the trace.
int quietStat(int folder, const char* path, struct stat* status, int flags);

} // namespace cairn::shim
