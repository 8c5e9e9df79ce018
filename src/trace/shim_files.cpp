// The shim's hooks for calls on files. Each makes the call unchanged and then logs its outcome.
//
// open(2) takes its mode as a variadic argument. The calling convention passes it like a named one.
#include "trace/shim_hook.h"
#include "trace/shim_swap.h"

#include <cerrno>
#include <climits>
#include <cstdio>

#include <dirent.h>
#include <fcntl.h>

namespace cairn::shim {
namespace {

int errorIf(bool failed) { return failed ? errno : 0; }

/// Whether `path` means what it would without `folder`. If not, the trace is marked.
bool isPlain(int folder, const char* path) {
  if (path == nullptr || path[0] == '\0')
    return folder == AT_FDCWD; // The call is about a file that is already open.
  if (folder == AT_FDCWD || path[0] == '/')
    return true;
  log({Call::Unmodelled, "a call relative to an open folder"});
  return false;
}

int opened(int fd, int folder, const char* path, int flags, mode_t mode) {
  if (isPlain(folder, path)) {
    const Entry entry{Call::Open, path, "", errorIf(fd < 0), flags, mode};
    fd < 0 ? log(entry) : logWithFile(entry, fd);
  }
  if (fd >= 0 && (flags & O_ACCMODE) == O_RDONLY)
    swapTickets(fd);
  return fd;
}

FILE* opened(FILE* stream, const char* path, const char* how) {
  int flags = how[0] == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | (how[0] == 'a' ? O_APPEND : O_TRUNC);
  for (const char* letter = how; *letter != '\0' && *letter != ','; ++letter) {
    if (*letter == '+')
      flags = (flags & ~O_ACCMODE) | O_RDWR;
    if (*letter == 'x')
      flags |= O_EXCL;
  }
  if (path == nullptr)
    log({Call::Unmodelled, "freopen without a name"});
  else
    opened(stream != nullptr ? ::fileno(stream) : -1, AT_FDCWD, path, flags, 0666);
  return stream;
}

int madeTemporary(int fd, const char* path) {
  return opened(fd, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL, 0600);
}

int statted(int result, int folder, const char* path, const struct stat* status) {
  if (isPlain(folder, path))
    log({.call = Call::Stat,
         .path = path,
         .error = errorIf(result != 0),
         .status = result == 0 ? status : nullptr});
  return result;
}

/// For calls that name one path and give no status.
template <class Result>
Result called(Call call, Result result, int folder, const char* path, int flags = 0) {
  if (!isPlain(folder, path))
    return result;
  const Entry entry{call, path, "", errorIf(result < 0), flags};
  const bool wantsStatus = result >= 0 && (call == Call::Access || call == Call::Stat);
  wantsStatus ? logWithPath(entry, path) : log(entry);
  return result;
}

char* resolved(char* result, const char* path) {
  log({Call::RealPath, path, result != nullptr ? result : "", errorIf(result == nullptr)});
  return result;
}

/// glob reads folders by calls of its own. GNU ld uses it for the `include` lines of ld.so.conf.
void logGlob(const char* pattern) {
  const char* slash = std::strrchr(pattern, '/');
  const size_t length = slash != nullptr ? slash - pattern : 0;
  char folder[PATH_MAX] = {};
  if (length == 0 || length >= sizeof folder || std::strcspn(pattern, "*?[\\{~") < length)
    return log({Call::Unmodelled, "glob"});
  std::memcpy(folder, pattern, length);
  const int number = errno;
  struct stat status;
  const int error = errorIf(quietStat(AT_FDCWD, folder, &status, 0) != 0);
  log({.call = Call::List,
       .path = folder,
       .error = error,
       .status = error == 0 ? &status : nullptr});
  errno = number;
}

int renamed(int result, int fromFolder, const char* from, int toFolder, const char* to) {
  if (isPlain(fromFolder, from) && isPlain(toFolder, to))
    logWithPath({Call::Rename, from, to, errorIf(result != 0)}, to);
  return result;
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names are libc's.

#define CAIRN_HOOK_OPENS(bits)                                                                     \
  CAIRN_HOOK(int, open##bits, const char* path, int flags, mode_t mode) {                          \
    return opened(CAIRN_NEXT(open##bits)(path, flags, mode), AT_FDCWD, path, flags, mode);         \
  }                                                                                                \
  CAIRN_HOOK(int, openat##bits, int folder, const char* path, int flags, mode_t mode) {            \
    return opened(CAIRN_NEXT(openat##bits)(folder, path, flags, mode), folder, path, flags, mode); \
  }                                                                                                \
  CAIRN_HOOK(int, __open##bits##_2, const char* path, int flags) {                                 \
    return opened(CAIRN_NEXT(__open##bits##_2)(path, flags), AT_FDCWD, path, flags, 0);            \
  }                                                                                                \
  CAIRN_HOOK(int, __openat##bits##_2, int folder, const char* path, int flags) {                   \
    return opened(CAIRN_NEXT(__openat##bits##_2)(folder, path, flags), folder, path, flags, 0);    \
  }                                                                                                \
  CAIRN_HOOK(int, creat##bits, const char* path, mode_t mode) {                                    \
    return opened(CAIRN_NEXT(creat##bits)(path, mode), AT_FDCWD, path,                             \
                  O_WRONLY | O_CREAT | O_TRUNC, mode);                                             \
  }                                                                                                \
  CAIRN_HOOK(FILE*, fopen##bits, const char* path, const char* how) {                              \
    return opened(CAIRN_NEXT(fopen##bits)(path, how), path, how);                                  \
  }                                                                                                \
  CAIRN_HOOK(FILE*, freopen##bits, const char* path, const char* how, FILE* stream) {              \
    return opened(CAIRN_NEXT(freopen##bits)(path, how, stream), path, how);                        \
  }                                                                                                \
  CAIRN_HOOK(int, mkstemp##bits, char* path) {                                                     \
    return madeTemporary(CAIRN_NEXT(mkstemp##bits)(path), path);                                   \
  }                                                                                                \
  CAIRN_HOOK(int, mkstemps##bits, char* path, int suffix) {                                        \
    return madeTemporary(CAIRN_NEXT(mkstemps##bits)(path, suffix), path);                          \
  }                                                                                                \
  CAIRN_HOOK(int, mkostemp##bits, char* path, int flags) {                                         \
    return madeTemporary(CAIRN_NEXT(mkostemp##bits)(path, flags), path);                           \
  }                                                                                                \
  CAIRN_HOOK(int, mkostemps##bits, char* path, int suffix, int flags) {                            \
    return madeTemporary(CAIRN_NEXT(mkostemps##bits)(path, suffix, flags), path);                  \
  }
CAIRN_HOOK_OPENS()
CAIRN_HOOK_OPENS(64)

// Programs built against glibc before 2.33 call the __xstat forms, which dlsym no longer finds.
#define CAIRN_HOOK_STAT(name, oldName, flags)                                                      \
  CAIRN_HOOK(int, name, const char* path, struct stat* status) {                                   \
    return statted(CAIRN_NEXT(name)(path, status), AT_FDCWD, path, status);                        \
  }                                                                                                \
  CAIRN_HOOK(int, oldName, int version, const char* path, struct stat* status) {                   \
    auto* next = CAIRN_NEXT(oldName);                                                              \
    return statted(next ? next(version, path, status) : quietStat(AT_FDCWD, path, status, flags),  \
                   AT_FDCWD, path, status);                                                        \
  }
#define CAIRN_HOOK_STATS(bits)                                                                     \
  CAIRN_HOOK_STAT(stat##bits, __xstat##bits, 0)                                                    \
  CAIRN_HOOK_STAT(lstat##bits, __lxstat##bits, AT_SYMLINK_NOFOLLOW)                                \
  CAIRN_HOOK(int, fstatat##bits, int folder, const char* path, struct stat* status, int flags) {   \
    return statted(CAIRN_NEXT(fstatat##bits)(folder, path, status, flags), folder, path, status);  \
  }                                                                                                \
  CAIRN_HOOK(int, __fxstatat##bits, int version, int folder, const char* path,                     \
             struct stat* status, int flags) {                                                     \
    auto* next = CAIRN_NEXT(__fxstatat##bits);                                                     \
    return statted(next ? next(version, folder, path, status, flags)                               \
                        : quietStat(folder, path, status, flags),                                  \
                   folder, path, status);                                                          \
  }
CAIRN_HOOK_STATS()
CAIRN_HOOK_STATS(64)

CAIRN_HOOK(int, statx, int folder, const char* path, int flags, unsigned mask, void* status) {
  return called(Call::Stat, CAIRN_NEXT(statx)(folder, path, flags, mask, status), folder, path);
}

CAIRN_HOOK(int, access, const char* path, int kind) {
  return called(Call::Access, CAIRN_NEXT(access)(path, kind), AT_FDCWD, path, kind);
}
CAIRN_HOOK(int, eaccess, const char* path, int kind) {
  return called(Call::Access, CAIRN_NEXT(eaccess)(path, kind), AT_FDCWD, path, kind);
}
CAIRN_HOOK(int, euidaccess, const char* path, int kind) {
  return called(Call::Access, CAIRN_NEXT(euidaccess)(path, kind), AT_FDCWD, path, kind);
}
CAIRN_HOOK(int, faccessat, int folder, const char* path, int kind, int flags) {
  return called(Call::Access, CAIRN_NEXT(faccessat)(folder, path, kind, flags), folder, path, kind);
}

CAIRN_HOOK(DIR*, opendir, const char* path) {
  DIR* folder = CAIRN_NEXT(opendir)(path);
  const Entry entry{Call::List, path, "", errorIf(folder == nullptr)};
  folder == nullptr ? log(entry) : logWithFile(entry, ::dirfd(folder));
  return folder;
}

#define CAIRN_HOOK_GLOB(name)                                                                      \
  CAIRN_HOOK(int, name, const char* pattern, int flags, void* onError, void* found) {              \
    logGlob(pattern);                                                                              \
    return CAIRN_NEXT(name)(pattern, flags, onError, found);                                       \
  }
CAIRN_HOOK_GLOB(glob)
CAIRN_HOOK_GLOB(glob64)

CAIRN_HOOK(ssize_t, readlink, const char* path, char* target, size_t size) {
  return called(Call::ReadLink, CAIRN_NEXT(readlink)(path, target, size), AT_FDCWD, path);
}
CAIRN_HOOK(ssize_t, __readlink_chk, const char* path, char* target, size_t size, size_t room) {
  return called(Call::ReadLink, CAIRN_NEXT(__readlink_chk)(path, target, size, room), AT_FDCWD,
                path);
}
CAIRN_HOOK(ssize_t, readlinkat, int folder, const char* path, char* target, size_t size) {
  return called(Call::ReadLink, CAIRN_NEXT(readlinkat)(folder, path, target, size), folder, path);
}

CAIRN_HOOK(char*, canonicalize_file_name, const char* path) {
  return resolved(CAIRN_NEXT(canonicalize_file_name)(path), path);
}
CAIRN_HOOK(char*, realpath, const char* path, char* result) {
  // Before glibc 2.36, dlsym gives the oldest realpath, which cannot allocate its result.
  return resolved(result != nullptr ? CAIRN_NEXT(realpath)(path, result)
                                    : CAIRN_NEXT(canonicalize_file_name)(path),
                  path);
}
CAIRN_HOOK(char*, __realpath_chk, const char* path, char* result, size_t room) {
  return resolved(CAIRN_NEXT(__realpath_chk)(path, result, room), path);
}

CAIRN_HOOK(int, rename, const char* from, const char* to) {
  return renamed(CAIRN_NEXT(rename)(from, to), AT_FDCWD, from, AT_FDCWD, to);
}
CAIRN_HOOK(int, renameat, int fromFolder, const char* from, int toFolder, const char* to) {
  return renamed(CAIRN_NEXT(renameat)(fromFolder, from, toFolder, to), fromFolder, from, toFolder,
                 to);
}

CAIRN_HOOK(int, unlink, const char* path) {
  return called(Call::Remove, CAIRN_NEXT(unlink)(path), AT_FDCWD, path);
}
CAIRN_HOOK(int, unlinkat, int folder, const char* path, int flags) {
  return called(Call::Remove, CAIRN_NEXT(unlinkat)(folder, path, flags), folder, path);
}
CAIRN_HOOK(int, remove, const char* path) {
  return called(Call::Remove, CAIRN_NEXT(remove)(path), AT_FDCWD, path);
}

CAIRN_HOOK(int, mkdir, const char* path, mode_t mode) {
  if (mode != ACCESSPERMS)
    log({Call::Unmodelled, "mkdir"});
  return called(Call::MakeFolder, CAIRN_NEXT(mkdir)(path, mode), AT_FDCWD, path);
}

CAIRN_HOOK(int, chmod, const char* path, mode_t mode) {
  return called(Call::ChangeMode, CAIRN_NEXT(chmod)(path, mode), AT_FDCWD, path);
}
CAIRN_HOOK(int, fchmodat, int folder, const char* path, mode_t mode, int flags) {
  return called(Call::ChangeMode, CAIRN_NEXT(fchmodat)(folder, path, mode, flags), folder, path);
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

} // namespace cairn::shim
