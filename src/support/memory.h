// How much memory there is, and how much a process takes.
#pragma once

#include <cstdint>

#include <sys/types.h>

namespace cairn {

/// The machine's RAM, or the lowest limit of this process's cgroups if that is less.
uint64_t usableMemory();

/// The bytes in a process's resident pages that no file backs, whether or not it shares them since
/// a fork. Zero if it has ended.
uint64_t residentAnonymousMemoryOf(pid_t process);

} // namespace cairn
