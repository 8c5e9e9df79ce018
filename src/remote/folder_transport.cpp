// A folder that several users share, perhaps over NFS. It needs no lock, since a file gets its name
// only when it is whole. What is made in it gets the folder's own permissions, whatever the user's
// umask; and no link in it is followed, since another user may have made it.
#include "remote/transport.h"
#include "support/file.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include <random>

#include <unistd.h>

namespace cairn {
namespace {

constexpr size_t pieceSize = 64 << 10;
constexpr int folderFlags = O_PATH | O_DIRECTORY | O_CLOEXEC;

Error faultOf(int number) {
  if (number == ENOSPC || number == EDQUOT || number == EFBIG)
    return remoteError(RemoteFault::Full);
  if (number == EACCES || number == EPERM || number == EROFS)
    return remoteError(RemoteFault::Refused);
  if (number == ELOOP || number == EISDIR)
    return remoteError(RemoteFault::Garbage);
  return remoteError(RemoteFault::Unreachable);
}

/// A key's subfolder, which is "." if the layout has none, and its file's name there.
struct Location {
  std::string folder = ".";
  std::string name;

  Location(const RemoteKey& key, RemoteLayout layout) : name(pathOf(key, layout)) {
    if (const size_t slash = name.find('/'); slash != std::string::npos) {
      folder = name.substr(0, slash);
      name.erase(0, slash + 1);
    }
  }
};

class FolderTransport final : public Transport {
public:
  explicit FolderTransport(RemoteSpec remote) : remote_(std::move(remote)) {}

  Expected<std::optional<std::string>> get(const RemoteKey& key, ReceiveWatcher watch) override {
    const Location where(key, remote_.layout);
    const Fd folder(::open((remote_.place + "/" + where.folder).c_str(), folderFlags | O_NOFOLLOW));
    const Fd file(folder ? ::openat(folder.get(), where.name.c_str(),
                                    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                         : -1);
    if (!file && errno != ENOENT)
      return faultOf(errno);
    // Nobody will create a folder that is only read, so it is an unmounted one or a slip.
    if (!folder && remote_.isReadOnly && !statPath(remote_.place))
      return remoteError(RemoteFault::Unreachable);
    if (!file)
      return std::nullopt;
    if (!statFd(file.get()).value_or(FileStat()).isRegular())
      return remoteError(RemoteFault::Garbage);

    std::string bytes;
    std::array<char, pieceSize> piece;
    while (const ssize_t count = ::read(file.get(), piece.data(), piece.size())) {
      if (count < 0)
        return faultOf(errno);
      CAIRN_TRY(watch(bytes.append(piece.data(), count)));
    }
    if (remote_.updatesTime && !remote_.isReadOnly)
      ::futimens(file.get(), nullptr);
    return bytes;
  }

  Error put(const RemoteKey& key, StringRef bytes, SendWatcher watch) override {
    CAIRN_ASSIGN(const mode_t mode, prepareRoot());
    const Location where(key, remote_.layout);
    const std::string path = remote_.place + "/" + where.folder;
    if (::mkdir(path.c_str(), mode) != 0 && errno != EEXIST)
      return faultOf(errno);
    const Fd folder(::open(path.c_str(), folderFlags | O_NOFOLLOW));
    if (!folder)
      return faultOf(errno);

    const std::string draft = where.name + ".tmp" + std::to_string(std::random_device()());
    Fd file(::openat(folder.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                     mode & 0666));
    if (!file)
      return faultOf(errno);
    llvm::scope_exit discard([&] { ::unlinkat(folder.get(), draft.c_str(), 0); });
    for (size_t sent = 0; sent < bytes.size();) {
      const StringRef piece = bytes.substr(sent, pieceSize);
      const ssize_t count = ::write(file.get(), piece.data(), piece.size());
      if (count < 0)
        return faultOf(errno);
      CAIRN_TRY(watch(sent += count));
    }
    // NFS reports a full disk only now.
    if (::close(file.release()) != 0 ||
        ::renameat(folder.get(), draft.c_str(), folder.get(), where.name.c_str()) != 0)
      return faultOf(errno);
    discard.release();
    return Error::success();
  }

private:
  /// Gives the permissions for a subfolder. The courier's own umask is 0.
  Expected<mode_t> prepareRoot() const {
    const mode_t masked = 0777 & ~remote_.umask.value_or(022);
    if (const std::error_code code = llvm::sys::fs::create_directories(
            remote_.place, /*IgnoreExisting=*/true, static_cast<llvm::sys::fs::perms>(masked)))
      return faultOf(code.value());
    const auto root = statPath(remote_.place);
    if (!root)
      return faultOf(errno);
    return remote_.umask ? masked : static_cast<mode_t>(root->mode & 0777);
  }

  RemoteSpec remote_;
};

} // namespace

std::unique_ptr<Transport> makeFolderTransport(const RemoteSpec& remote) {
  return std::make_unique<FolderTransport>(remote);
}

} // namespace cairn
