// Spreads independent pieces of work over forked copies of this process. Threads would not do:
// one LLVM context holds all modules, and the process must stay safe to fork.
#pragma once

#include "job/fragments.h"

namespace cairn::fragments {

/// Gives `work(0)` to `work(efforts.size() - 1)`, which must not depend on one another. An effort
/// counts bytes of IR, as `Definition::length` does.
std::vector<std::string> runSpread(ArrayRef<uint64_t> efforts,
                                   function_ref<std::string(size_t)> work, FragmentHost& host);

} // namespace cairn::fragments
