// Files and descriptors, with as few system calls as can be: a hit is little else.
#pragma once

#include "support/error.h"

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>

namespace cairn {

/// Owns a file descriptor.
class Fd {
public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~Fd() { reset(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }
  void reset(int fd = -1);

private:
  int fd_ = -1;
};

/// Nanoseconds since 1970, as file times are given.
using FileTime = int64_t;
FileTime currentFileTime();
uint64_t microsecondsSince(FileTime start);

/// Tells whether two paths name one file.
struct FileIdentity {
  uint64_t device = 0;
  uint64_t inode = 0;

  auto operator<=>(const FileIdentity&) const = default;
  static auto fields(auto& self) { return std::tie(self.device, self.inode); }
};

/// What `stat` says of a file. It has no padding, so its bytes can be hashed.
struct FileStat {
  FileIdentity identity;
  uint64_t mode = 0;
  uint64_t size = 0;
  FileTime modified = 0;
  FileTime changed = 0;

  static FileStat from(const struct stat& status);
  bool isFolder() const { return S_ISDIR(mode); }
  bool isRegular() const { return S_ISREG(mode); }
  /// Whether any write after `seenAt` is sure to change these values. It is not while the file's
  /// times lie within a tick of its file system's clock.
  bool isSettled(FileTime seenAt) const;
  StringRef raw() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
  bool operator==(const FileStat&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.identity, self.mode, self.size, self.modified, self.changed);
  }
};

/// These follow symbolic links, and leave the cause of a failure in errno.
std::optional<FileStat> statPath(const Twine& path, int folder = AT_FDCWD);
std::optional<FileStat> statFd(int fd);
/// Describes a symbolic link itself.
std::optional<FileStat> statLink(const Twine& path);

/// Whether a look-up that failed with this errno found that nothing is there.
constexpr bool meansAbsent(int number) { return number == ENOENT || number == ENOTDIR; }

/// Whether the path is under /dev, /proc or /sys, where names are not files. /dev/shm is a folder
/// like any other, and so is /proc/self/cwd, which is Bazel's PWD.
bool isKernelPath(StringRef path);

enum class FileSystemKind : uint8_t {
  Local,   ///< The kernel keeps its files' and folders' times up to date.
  Network, ///< Shared with other machines: `stat` may lag, and shared mappings do not work.
  Virtual, ///< /proc and /sys: contents change with no trace in `stat`.
  Other,
};
FileSystemKind fileSystemOf(const Twine& path);
FileSystemKind fileSystemOf(int fd);

/// Opens with O_CLOEXEC.
Expected<Fd> openFile(const Twine& path, int flags, mode_t mode = 0600);
/// A nameless file in memory.
Expected<Fd> memoryFile(const char* label);
/// One that holds `bytes`, with its offset at their start.
Expected<Fd> memoryFile(const char* label, StringRef bytes);

/// Hands a seekable file's contents to `sink` piece by piece, without moving its offset.
Error readPieces(int fd, function_ref<void(StringRef)> sink);
Expected<std::string> readAll(int fd);
Expected<std::string> readFile(const Twine& path);
/// The first `size` bytes, or all of a shorter file.
Expected<std::string> readStart(const Twine& path, size_t size);
Error writeAll(int fd, StringRef bytes);
/// The same, with `path` named in its error.
Error writeAll(int fd, StringRef bytes, const Twine& path);
/// Appends with one write, so that records of parallel writers do not mix. Gives the new size.
Expected<uint64_t> appendToFile(const Twine& path, StringRef record, mode_t mode = 0600);

/// `path` as a process in `directory` means it.
std::string pathFrom(StringRef directory, StringRef path);
/// `path` with every symbolic link resolved.
std::optional<std::string> realPath(const Twine& path);
/// The folder's entries, sorted.
Expected<std::vector<std::string>> listFolder(const Twine& path);

} // namespace cairn
