// File operations that all parts of the store share.
#pragma once

#include "support/file.h"

#include <cstring>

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
/// Reads until `buffer` is full or the file ends, and gives the count.
Expected<size_t> readAt(int fd, uint64_t offset, llvm::MutableArrayRef<char> buffer);

/// The bytes of a struct that has no padding.
template <class T> StringRef bytesOf(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// The inverse of bytesOf. `bytes` must be long enough.
template <class T> T readStruct(StringRef bytes, size_t offset = 0) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

} // namespace cairn::store
