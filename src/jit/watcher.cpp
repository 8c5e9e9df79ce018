#include "jit/watcher.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

namespace cairn::jit {
namespace {

namespace paths = llvm::sys::path;
using namespace std::chrono;

/// Editors and version control save in several steps.
constexpr auto pause = 1ms;
/// A file that has been moved away is about to come back.
constexpr auto absence = 100ms;
constexpr size_t maxTreeEntries = 20'000;

bool looksLikeCode(StringRef name) {
  return !name.starts_with(".") &&
         llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc",
                             ".inl", ".ipp", ".tcc", ".def"},
                            paths::extension(name).lower());
}

} // namespace

Expected<Watcher> Watcher::create() {
  Fd inotify(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  if (!inotify)
    return systemError("cannot watch files");
  return Watcher(std::move(inotify));
}

int Watcher::watch(const std::string& folder) {
  return ::inotify_add_watch(fd(), folder.c_str(),
                             IN_CLOSE_WRITE | IN_MOVE | IN_DELETE | IN_CREATE | IN_ONLYDIR);
}

bool Watcher::addName(StringRef path) {
  // What is missing comes to be by way of the nearest folder that is there.
  for (; paths::has_parent_path(path); path = paths::parent_path(path)) {
    if (const int folder = watch(paths::parent_path(path).str()); folder >= 0) {
      names_.emplace(folder, paths::filename(path).str());
      return folders_.insert(folder).second;
    }
  }
  return false;
}

bool Watcher::addFile(const std::string& path) {
  const auto status = statLink(path);
  const bool isTargetNew =
      status && S_ISLNK(status->mode) && addName(realPath(path).value_or(path));
  return addName(path) || isTargetNew;
}

bool Watcher::addFacts(const FactList& facts, const std::string& directory) {
  if (!followed_.insert(Hasher("facts").add(directory).add(facts.bytes()).finish()).second)
    return false;
  bool isNew = false;
  for (const FactList::Group& group : facts.groups())
    for (const FactList::Entry& entry : group.entries)
      if (isPathState(entry.kind))
        isNew |= addFile(pathFrom(directory, (group.folder + entry.name).str()));
  return isNew;
}

bool Watcher::addTree(const std::string& folder, FileTime since) {
  isBroad_ = true;
  watch(folder);
  std::error_code failure;
  size_t seen = 0;
  bool hasChanged = false;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, failure, false), end;
       entry != end && !failure && ++seen < maxTreeEntries; entry.increment(failure)) {
    if (paths::filename(entry->path()).starts_with("."))
      entry.no_push();
    else if (entry->type() == llvm::sys::fs::file_type::directory_file)
      watch(entry->path());
    else if (looksLikeCode(paths::filename(entry->path())))
      hasChanged |= statPath(entry->path()).value_or(FileStat()).changed > since;
  }
  return hasChanged;
}

bool Watcher::takeChanges() {
  bool hasChanged = false;
  auto deadline = steady_clock::now();
  const auto patience = [&] {
    return static_cast<int>(
        std::max(ceil<milliseconds>(deadline - steady_clock::now()), 0ms).count());
  };
  alignas(inotify_event) std::array<char, 16384> buffer;
  for (pollfd input{.fd = fd(), .events = POLLIN}; ::poll(&input, 1, patience()) > 0;) {
    const ssize_t size = ::read(fd(), buffer.data(), buffer.size());
    for (ssize_t at = 0; at < size;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(buffer.data() + at);
      at += static_cast<ssize_t>(sizeof event + event.len);
      const std::string name = event.len == 0 ? "" : event.name;
      const bool isFolder = (event.mask & IN_ISDIR) != 0;
      if ((event.mask & (IN_Q_OVERFLOW | IN_IGNORED)) == 0 && !names_.contains({event.wd, name}) &&
          !(isBroad_ && (isFolder || looksLikeCode(name))))
        continue;
      // A watch goes with its folder, and a link may now lead elsewhere.
      if ((event.mask & (IN_Q_OVERFLOW | IN_IGNORED | IN_ISDIR | IN_CREATE)) != 0)
        followed_.clear();
      hasChanged = true;
      const bool isWhole = (event.mask & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0;
      deadline = steady_clock::now() + (isWhole ? pause : absence);
    }
  }
  return hasChanged;
}

} // namespace cairn::jit
