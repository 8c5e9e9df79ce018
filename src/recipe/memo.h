// Large results of work that is no job, kept in the store under the key of its inputs.
#pragma once

#include "job/workspace.h"

namespace cairn {

std::optional<std::string> findMemo(Store& store, const ActionKey& key);

/// It commits all that is pending. A store that is full or read-only costs only time.
void keepMemo(Workspace& space, const ActionKey& key, std::string bytes);

} // namespace cairn
