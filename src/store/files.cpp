#include "store/files.h"

#include "store/damage.h"
#include "support/process.h"

#include <llvm/Support/FileSystem.h>

#include <unistd.h>

namespace cairn::store {

Expected<Fd> openExisting(const std::string& path) {
  Fd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!fd)
    return errno == ENOENT ? damageIn(path) : systemError("cannot open " + path);
  return fd;
}

Expected<Fd> createFile(const std::string& path, int flags) {
  surviveFileSizeLimit();
  if ((flags & O_EXCL) == 0)
    if (Fd existing(::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags)); existing)
      return existing;
  CAIRN_ASSIGN(Fd fd, openFile(path, O_WRONLY | O_CREAT | flags));
  ::fchmod(fd.get(), 0600);
  return fd;
}

Error removeFile(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT)
    return systemError("cannot remove " + path);
  return Error::success();
}

Error renameFile(const std::string& from, const std::string& to) {
  if (::rename(from.c_str(), to.c_str()) != 0)
    return systemError("cannot rename " + from);
  return Error::success();
}

uint64_t fileSize(const Twine& path) {
  const auto status = statPath(path);
  return status ? status->size : 0;
}

uint64_t freeBytesAt(const std::string& path) {
  const auto space = llvm::sys::fs::disk_space(path);
  return space ? space->available : 0;
}

Expected<size_t> readAt(int fd, StringRef path, uint64_t offset,
                        llvm::MutableArrayRef<char> buffer) {
  size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t count =
        ::pread(fd, buffer.data() + done, buffer.size() - done, static_cast<off_t>(offset + done));
    if (count == 0)
      break;
    if (count > 0)
      done += count;
    else if (errno != EINTR)
      return systemError("cannot read " + path);
  }
  return done;
}

} // namespace cairn::store
