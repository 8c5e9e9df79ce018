#include "store/folder.h"

#include "support/digest.h"
#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <thread>

#include <sys/file.h>
#include <unistd.h>

namespace cairn::store {
namespace {

constexpr StringRef dataName = "cairn.store";
constexpr StringRef tagName = "CACHEDIR.TAG";
constexpr StringRef tagText = "Signature: 8a477f597d28d172789f06886806bc55\n"
                              "# This folder is cairn's cache. See https://bford.info/cachedir/\n";
constexpr StringRef versionPrefix = "cairn store ";
/// Files that the store's users keep beside it. They count towards its size.
constexpr std::array<StringRef, 4> guestNames{"cairn.counters", "cairn.history", "cairn.tickets",
                                              "cairn.history.old"};

Error makeFolders(const std::string& path) {
  int result = ::mkdir(path.c_str(), 0700);
  const StringRef parent = llvm::sys::path::parent_path(path);
  if (result != 0 && errno == ENOENT && !parent.empty()) {
    CAIRN_TRY(makeFolders(parent.str()));
    result = ::mkdir(path.c_str(), 0700);
  }
  if (result == 0)
    ::chmod(path.c_str(), 0700);
  else if (errno != EEXIST)
    return systemError("cannot create " + path);
  return Error::success();
}

/// Never shortens the file below `text`, so processes that race to write it do no harm.
Error overwrite(const std::string& path, StringRef text) {
  CAIRN_ASSIGN(const Fd fd, createFile(path));
  CAIRN_TRY(writeAll(fd.get(), text, path));
  if (::ftruncate(fd.get(), static_cast<off_t>(text.size())) != 0)
    return systemError("cannot write " + path);
  return Error::success();
}

} // namespace

std::string versionText(unsigned version) {
  const std::string number = std::to_string(version);
  return (versionPrefix + number + " " + llvm::utohexstr(checksum(number), true) + "\n").str();
}

// A child that another thread forked shares the descriptor, so closing it would not be enough.
Lock::~Lock() {
  if (fd_)
    ::flock(fd_.get(), LOCK_UN);
}

Folder::Folder(std::string root) : root_(std::move(root)), data_((root_ + "/" + dataName).str()) {}

Expected<Folder> Folder::open(const std::string& root) {
  if (root.empty())
    return makeError("the store's folder has no name; set CAIRN_DIR");
  llvm::SmallString<256> absolute(root);
  if (const std::error_code code = llvm::sys::fs::make_absolute(absolute))
    return systemError("cannot find " + root, code.value());
  Folder folder(absolute.str().str());
  CAIRN_ASSIGN(const bool ready, folder.hasVersion());
  if (ready)
    return folder;
  Error error = folder.create();
  if (error && !statPath(folder.packs()))
    return error;
  // Records vouch for themselves, so a store whose version file cannot be mended is still read.
  llvm::consumeError(std::move(error));
  return folder;
}

Expected<bool> Folder::hasVersion() const {
  const Fd fd(::open(version().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 64> buffer{};
  const ssize_t count = fd ? ::read(fd.get(), buffer.data(), buffer.size()) : 0;
  const StringRef text(buffer.data(), std::max<ssize_t>(count, 0));
  StringRef rest = text;
  unsigned found = 0;
  if (!rest.consume_front(versionPrefix) || rest.consumeInteger(10, found) ||
      text != versionText(found))
    return false;
  if (found > formatVersion)
    return makeError("the store in " + root_ + " has format version " + Twine(found) +
                     ", newer than this cairn's " + Twine(formatVersion) +
                     "; upgrade cairn, or set CAIRN_DIR to another folder");
  return found == formatVersion;
}

Error Folder::create() const {
  CAIRN_TRY(hasVersion().takeError());
  CAIRN_TRY(makeFolders(packs()));
  CAIRN_TRY(claimRoot());
  return overwrite(version(), versionText(formatVersion));
}

/// Makes the root private and hides it from backups, unless it holds somebody else's files.
Error Folder::claimRoot() const {
  CAIRN_ASSIGN(const std::vector<std::string> names, listFolder(root_));
  const auto status = statPath(root_);
  const bool ours =
      status && (status->mode & S_ISVTX) == 0 && llvm::all_of(names, [](StringRef name) {
        return name == dataName || name == tagName || llvm::is_contained(guestNames, name);
      });
  if (ours)
    ::chmod(root_.c_str(), status->mode & S_IRWXU);
  const std::string tag = ((ours ? root_ : data_) + "/" + tagName).str();
  return fileSize(tag) > 0 ? Error::success() : overwrite(tag, tagText);
}

uint64_t Folder::sideBytes() const {
  uint64_t total = fileSize(root_ + "/" + tagName) + fileSize(data_ + "/" + tagName);
  for (const StringRef name : guestNames)
    total += fileSize(root_ + "/" + name);
  for (const std::string& path :
       {version(), state(), uses(), foldingUses(), recency(), newRecency()})
    total += fileSize(path);
  return total;
}

Expected<std::optional<Lock>> Folder::tryLock(const std::string& path,
                                              std::chrono::milliseconds patience) const {
  using namespace std::chrono_literals;
  surviveFileSizeLimit();
  if (!statPath(packs()))
    CAIRN_TRY(create());
  if (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0)
    return systemError("cannot write to " + path);
  CAIRN_ASSIGN(Fd fd, openFile(path, O_RDONLY | O_DIRECTORY));
  // flock has no time limit of its own.
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (auto pause = 50us; ::flock(fd.get(), LOCK_EX | LOCK_NB) != 0;
       pause = std::min(2 * pause, 3200us)) {
    if (errno != EWOULDBLOCK && errno != EINTR)
      return systemError("cannot lock " + path);
    if (std::chrono::steady_clock::now() >= deadline)
      return std::nullopt;
    std::this_thread::sleep_for(pause);
  }
  return Lock(std::move(fd));
}

Expected<Lock> Folder::lock(const std::string& path, std::chrono::milliseconds patience) const {
  CAIRN_ASSIGN(std::optional<Lock> held, tryLock(path, patience));
  if (!held)
    return makeError("another process keeps " + path +
                     " locked; let it finish, or resume it if it is stopped");
  return std::move(*held);
}

Expected<Lock> Folder::lockWriting() const { return lock(packs(), briefWait); }

Expected<Lock> Folder::lockUpkeep(std::chrono::milliseconds patience) const {
  return lock(data_, patience);
}

Expected<std::optional<Lock>> Folder::tryLockUpkeep() const { return tryLock(data_, {}); }

} // namespace cairn::store
