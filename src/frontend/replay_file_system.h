// The disk as a compile sees it when it is run again from the store.
#pragma once

#include "frontend/request.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace cairn {

/// A file system that holds an include tree's inputs and nothing else. It refers to `request`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeReplayFileSystem(const ReplayRequest& request);

} // namespace cairn
