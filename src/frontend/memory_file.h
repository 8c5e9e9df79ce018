// What the recording and the replaying file system hand to clang.
#pragma once

#include "support/file.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace cairn {

constexpr uint64_t madeUpDevice = 1;

/// `number` stands in for the inode.
llvm::vfs::Status makeStatus(const Twine& path, uint32_t number, const FileStat& status);

/// A file that serves `text`, which outlives it and has a zero after it.
std::unique_ptr<llvm::vfs::File> makeMemoryFile(llvm::vfs::Status status, std::string realPath,
                                                StringRef text);

} // namespace cairn
