// Tells which code a running program may still be in, as a conservative garbage collector does: it
// stops every thread with ptrace, and takes each word of their registers and memory for a pointer.
// All memory is read, not only stacks, since a coroutine's stack may be anywhere.
#pragma once

#include "runtime/board_users.h"

#include <span>

namespace cairn::runtime {

/// As Board::findInUse.
std::optional<std::vector<bool>> scanForPointers(Inode board, std::span<const Range> ranges);

/// Returns once no scan is under way. During one, waiting for a child also reports its stops.
void awaitEndOfScan();

} // namespace cairn::runtime
