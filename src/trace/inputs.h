// Turns a compile's look-ups into facts.
//
// The compiler read its files a while ago, and they are hashed only now. So each must be shown to
// be what the compiler saw: by an equal `stat`, and by its fingerprint if it was too fresh for
// that.
#pragma once

#include "job/executor.h"
#include "trace/trace.h"

#include <set>

namespace cairn {

/// Those that the command names itself.
std::set<FileIdentity> responseFilesOf(const Task& task);

/// `startedAt` is a time before the compile began.
void recordInputs(ArrayRef<Event> events, const Task& task, Stage stage, FileTime startedAt,
                  FactRecorder& recorder);

} // namespace cairn
