// The executor for CAIRN_PREFIX: `distcc COMPILER ARGS...`, or the same with icecc.
//
// The whole of that command is traced. The prefix preprocesses with the local compiler, or runs all
// of it if it finds no worker, and what those processes looked for becomes the facts; the calls of
// the prefix itself are left out. A worker sees only preprocessed text and flags, so the facts are
// complete unless one of those names a file. Such a compile stays here.
#pragma once

#include "job/executor.h"

namespace cairn {

/// Whether a worker could do the compile, as far as its command tells.
bool canDistribute(const Task& task);

/// Nothing if the compile failed, or if its facts may be incomplete: the local compiler must then
/// do it. `shimPath` names libcairn-trace.so.
std::optional<Execution> runThroughPrefix(const Task& task, const std::string& shimPath);

} // namespace cairn
