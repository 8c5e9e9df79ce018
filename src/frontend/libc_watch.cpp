// The functions are those that libLLVM, libclang-cpp and libstdc++ import to learn of the outside
// world. Fortified headers define some of them inline.
#undef _FORTIFY_SOURCE

#include "frontend/libc_watch.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cairn {
namespace {

LibcWatcher* current = nullptr;

template <auto& Function> auto* original(const char* name) {
  static auto* const address = reinterpret_cast<decltype(&Function)>(::dlsym(RTLD_NEXT, name));
  return address;
}

template <class Method, class... Arguments> auto tell(Method method, Arguments... arguments) {
  LibcWatcher* watcher = current;
  const LibcWatch unwatched(nullptr);
  return (watcher->*method)(arguments...);
}

template <class Method, class... Arguments> void notify(Method method, Arguments... arguments) {
  if (current != nullptr)
    tell(method, arguments...);
}

} // namespace

LibcWatch::LibcWatch(LibcWatcher* watcher) : previous_(std::exchange(current, watcher)) {}
LibcWatch::~LibcWatch() { current = previous_; }

} // namespace cairn

using cairn::current, cairn::LibcWatcher, cairn::notify, cairn::original, cairn::tell;

extern "C" {

int open(const char* path, int flags, ...) {
  if (current != nullptr)
    return (flags & O_ACCMODE) == O_RDONLY ? tell(&LibcWatcher::openForReading, path)
                                           : tell(&LibcWatcher::openForWriting, path, flags);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & (O_CREAT | O_TMPFILE)) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return ::openat(AT_FDCWD, path, flags, mode);
}

/// Behind std::ifstream, which reads -frandomize-layout-seed-file.
FILE* fopen64(const char* path, const char* mode) {
  if (current == nullptr)
    return original<fopen64>("fopen64")(path, mode);
  const int fd = open(path, *mode == 'r' ? O_RDONLY : *mode == 'w' ? O_WRONLY | O_TRUNC : O_WRONLY);
  return fd < 0 ? nullptr : ::fdopen(fd, mode);
}

int remove(const char* path) noexcept {
  if (current == nullptr)
    return original<remove>("remove")(path);
  tell(&LibcWatcher::remove, path);
  return 0;
}

int isatty(int fd) noexcept {
  return current != nullptr ? int{tell(&LibcWatcher::isTerminal, fd)}
                            : original<isatty>("isatty")(fd);
}

int stat(const char* path, struct stat* status) noexcept {
  notify(&LibcWatcher::lookingUp, path);
  return ::fstatat(AT_FDCWD, path, status, 0);
}

int access(const char* path, int mode) noexcept {
  notify(&LibcWatcher::lookingUp, path);
  return original<access>("access")(path, mode);
}

DIR* opendir(const char* path) {
  notify(&LibcWatcher::listing, path);
  return original<opendir>("opendir")(path);
}

char* realpath(const char* path, char* resolved) noexcept {
  notify(&LibcWatcher::resolving, path);
  return original<realpath>("realpath")(path, resolved);
}

char* getenv(const char* name) noexcept {
  notify(&LibcWatcher::readingVariable, name);
  return original<getenv>("getenv")(name);
}

time_t time(time_t* result) noexcept {
  notify(&LibcWatcher::readingClock);
  return original<time>("time")(result);
}

} // extern "C"
