#include "recipe/scratch.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <sys/file.h>
#include <unistd.h>

namespace cairn {
namespace {

/// A younger file may be one that is not locked yet, or a compile's output.
constexpr uint64_t abandonedMicroseconds = 3'600'000'000;

void removeAbandoned(StringRef folder) {
  for (const std::string& name :
       orNothing(listFolder(folder)).value_or(std::vector<std::string>())) {
    const std::string path = (folder + "/" + name).str();
    const auto file = orNothing(openFile(path, O_RDONLY | O_NOFOLLOW));
    const auto status = file ? statFd(file->get()) : std::nullopt;
    if (!status || microsecondsSince(status->changed) < abandonedMicroseconds ||
        ::flock(file->get(), LOCK_EX | LOCK_NB) != 0)
      continue;
    std::ignore =
        status->isFolder() ? llvm::sys::fs::remove_directories(path) : llvm::sys::fs::remove(path);
  }
}

} // namespace

std::string workFolderOf(const std::string& storeFolder) { return storeFolder + "/cairn.work"; }

Expected<Scratch> Scratch::create(const std::string& storeFolder) {
  const std::string parent = workFolderOf(storeFolder);
  ::mkdir(parent.c_str(), S_IRWXU);
  std::string path = parent + "/XXXXXX";
  if (::mkdtemp(path.data()) == nullptr)
    return systemError("cannot make a folder in " + parent);
  CAIRN_ASSIGN(Fd lock, openFile(path, O_RDONLY | O_DIRECTORY));
  ::flock(lock.get(), LOCK_EX);
  return Scratch(std::move(path), std::move(lock));
}

Scratch::~Scratch() {
  if (!lock_)
    return;
  std::ignore = llvm::sys::fs::remove_directories(path_);
  removeAbandoned(llvm::sys::path::parent_path(path_));
}

Expected<Visit> Visit::to(const std::string& directory) {
  CAIRN_ASSIGN(Fd origin, openFile(".", O_PATH));
  if (::chdir(directory.c_str()) != 0)
    return systemError("cannot enter " + directory);
  return Visit(std::move(origin));
}

Visit::~Visit() {
  if (origin_)
    std::ignore = ::fchdir(origin_.get());
}

} // namespace cairn
