// File operations that all parts of the store share.
#pragma once

#include "support/bytes.h"
#include "support/file.h"

namespace cairn::store {

/// Opens a file for reading. If it is gone, that is Damage.
Expected<Fd> openExisting(const std::string& path);
/// Opens a file for writing. It is created if need be, with mode 0600 whatever the umask.
Expected<Fd> createFile(const std::string& path, int flags = 0);
/// A file that is already gone is no failure.
Error removeFile(const std::string& path);
Error renameFile(const std::string& from, const std::string& to);
/// 0 for a missing file.
uint64_t fileSize(const Twine& path);
/// The room left on the file system that holds `path`.
uint64_t freeBytesAt(const std::string& path);
/// Reads until `buffer` is full or the file ends, and gives the count. `path` is for messages.
Expected<size_t> readAt(int fd, StringRef path, uint64_t offset,
                        llvm::MutableArrayRef<char> buffer);

} // namespace cairn::store
