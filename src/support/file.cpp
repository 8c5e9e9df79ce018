#include "support/file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <array>
#include <climits>
#include <cstdlib>

#include <linux/magic.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace cairn {
namespace {

constexpr FileTime second = 1'000'000'000;

/// A file's time may lie past 2262. It wraps around, and so still differs from others.
FileTime toFileTime(const timespec& time) {
  return static_cast<FileTime>(static_cast<uint64_t>(time.tv_sec) * second + time.tv_nsec);
}

/// A path as a C string, without touching the heap.
class CPath {
public:
  explicit CPath(const Twine& path) : text_(path.toNullTerminatedStringRef(storage_).data()) {}
  const char* get() const { return text_; }

private:
  llvm::SmallString<256> storage_;
  const char* text_;
};

FileSystemKind classify(const struct statfs& status) {
  constexpr uint32_t zfs = 0x2fc12fc1, bcachefs = 0xca451a4e;
  constexpr uint32_t lustre = 0x0bd00bd0, gpfs = 0x47504653, beegfs = 0x19830326;
  switch (static_cast<uint32_t>(status.f_type)) {
  case EXT4_SUPER_MAGIC:
  case XFS_SUPER_MAGIC:
  case BTRFS_SUPER_MAGIC:
  case F2FS_SUPER_MAGIC:
  case TMPFS_MAGIC:
  case OVERLAYFS_SUPER_MAGIC:
  case zfs:
  case bcachefs:
    return FileSystemKind::Local;
  case NFS_SUPER_MAGIC:
  case SMB_SUPER_MAGIC:
  case SMB2_SUPER_MAGIC:
  case CIFS_SUPER_MAGIC:
  case AFS_SUPER_MAGIC:
  case AFS_FS_MAGIC:
  case CEPH_SUPER_MAGIC:
  case V9FS_MAGIC:
  case lustre:
  case gpfs:
  case beegfs:
    return FileSystemKind::Network;
  case PROC_SUPER_MAGIC:
  case SYSFS_MAGIC:
    return FileSystemKind::Virtual;
  default:
    return FileSystemKind::Other;
  }
}

} // namespace

void Fd::reset(int fd) {
  if (fd_ >= 0)
    ::close(fd_);
  fd_ = fd;
}

FileTime currentFileTime() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return toFileTime(now);
}

uint64_t microsecondsSince(FileTime start) {
  return std::max<FileTime>(currentFileTime() - start, 0) / 1000;
}

FileStat FileStat::from(const struct stat& status) {
  return {.identity = {status.st_dev, status.st_ino},
          .mode = status.st_mode,
          .size = static_cast<uint64_t>(status.st_size),
          .modified = toFileTime(status.st_mtim),
          .changed = toFileTime(status.st_ctim)};
}

bool FileStat::isSettled(FileTime seenAt) const {
  // Whole seconds betray a coarse file system; FAT counts in twos. Otherwise a tick is at most
  // 10 ms, and the rest is room for a write that set the time but has not copied its data yet.
  const FileTime tick = changed % second == 0 ? 3 * second : second / 10;
  return changed < seenAt - tick && (modified < seenAt - tick || modified > seenAt + tick);
}

std::optional<FileStat> statPath(const Twine& path, int folder) {
  struct stat status;
  if (::fstatat(folder, CPath(path).get(), &status, 0) != 0)
    return std::nullopt;
  return FileStat::from(status);
}

std::optional<FileStat> statLink(const Twine& path) {
  struct stat status;
  if (::lstat(CPath(path).get(), &status) != 0)
    return std::nullopt;
  return FileStat::from(status);
}

std::optional<FileStat> statFd(int fd) {
  struct stat status;
  if (::fstat(fd, &status) != 0)
    return std::nullopt;
  return FileStat::from(status);
}

bool isKernelPath(StringRef path) {
  if (path.starts_with("/dev/shm") || path.starts_with("/proc/self/cwd"))
    return false;
  return path.starts_with("/dev/") || path.starts_with("/proc/") || path.starts_with("/sys/");
}

FileSystemKind fileSystemOf(const Twine& path) {
  struct statfs status;
  return ::statfs(CPath(path).get(), &status) == 0 ? classify(status) : FileSystemKind::Other;
}

FileSystemKind fileSystemOf(int fd) {
  struct statfs status;
  return ::fstatfs(fd, &status) == 0 ? classify(status) : FileSystemKind::Other;
}

Expected<Fd> openFile(const Twine& path, int flags, mode_t mode) {
  Fd fd(::openat(AT_FDCWD, CPath(path).get(), flags | O_CLOEXEC, mode));
  if (!fd)
    return systemError("cannot open " + path);
  return fd;
}

Expected<Fd> memoryFile(const char* label) {
  Fd fd(::memfd_create(label, MFD_CLOEXEC));
  if (!fd)
    return systemError("cannot make a file in memory");
  return fd;
}

Expected<Fd> memoryFile(const char* label, StringRef bytes) {
  CAIRN_ASSIGN(Fd file, memoryFile(label));
  CAIRN_TRY(writeAll(file.get(), bytes));
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

Error readPieces(int fd, function_ref<void(StringRef)> sink) {
  std::array<char, 65536> buffer;
  for (off_t offset = 0;;) {
    const ssize_t count = ::pread(fd, buffer.data(), buffer.size(), offset);
    if (count == 0)
      return Error::success();
    if (count < 0 && errno != EINTR)
      return systemError("cannot read");
    if (count > 0) {
      sink({buffer.data(), static_cast<size_t>(count)});
      offset += count;
    }
  }
}

Expected<std::string> readAll(int fd) {
  std::string bytes;
  if (const auto status = statFd(fd); status && status->isRegular())
    bytes.reserve(status->size);
  CAIRN_TRY(readPieces(fd, [&](StringRef piece) { bytes += piece; }));
  return bytes;
}

Expected<std::string> readFile(const Twine& path) {
  CAIRN_ASSIGN(const Fd fd, openFile(path, O_RDONLY | O_NONBLOCK));
  Expected<std::string> bytes = readAll(fd.get());
  if (!bytes)
    return llvm::createFileError(path, bytes.takeError());
  return bytes;
}

Expected<std::string> readStart(const Twine& path, size_t size) {
  CAIRN_ASSIGN(const Fd fd, openFile(path, O_RDONLY | O_NONBLOCK));
  std::string bytes(size, '\0');
  const ssize_t count = ::pread(fd.get(), bytes.data(), size, 0);
  if (count < 0)
    return systemError("cannot read " + path);
  bytes.resize(count);
  return bytes;
}

Error writeAll(int fd, StringRef bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (pollfd room{.fd = fd, .events = POLLOUT}; count < 0 && errno == EAGAIN)
      ::poll(&room, 1, -1); // Build tools may hand down a pipe that does not block.
    else if (count < 0 && errno != EINTR)
      return systemError("cannot write");
    if (count > 0)
      bytes = bytes.drop_front(count);
  }
  return Error::success();
}

Error writeAll(int fd, StringRef bytes, const Twine& path) {
  if (Error error = writeAll(fd, bytes))
    return llvm::createFileError(path, std::move(error));
  return Error::success();
}

Expected<uint64_t> appendToFile(const Twine& path, StringRef record, mode_t mode) {
  CAIRN_ASSIGN(const Fd fd, openFile(path, O_WRONLY | O_APPEND | O_CREAT, mode));
  CAIRN_TRY(writeAll(fd.get(), record, path));
  return std::max<off_t>(::lseek(fd.get(), 0, SEEK_CUR), 0);
}

std::string pathFrom(StringRef directory, StringRef path) {
  return (path.starts_with("/") ? path : directory + "/" + path).str();
}

std::optional<std::string> realPath(const Twine& path) {
  std::array<char, PATH_MAX> resolved;
  if (::realpath(CPath(path).get(), resolved.data()) == nullptr)
    return std::nullopt;
  return resolved.data();
}

Expected<std::vector<std::string>> listFolder(const Twine& path) {
  std::vector<std::string> names;
  std::error_code code;
  for (llvm::sys::fs::directory_iterator entry(path, code, /*follow_symlinks=*/false), end;
       !code && entry != end; entry.increment(code))
    names.emplace_back(llvm::sys::path::filename(entry->path()));
  if (code)
    return systemError("cannot list " + path, code.value());
  llvm::sort(names);
  return names;
}

} // namespace cairn
