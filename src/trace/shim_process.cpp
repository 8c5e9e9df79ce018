// The shim's hooks for starting programs, for variables and the clock, and for calls that no fact
// can describe.
#include "trace/shim_hook.h"

#include <cerrno>
#include <cstdarg>

#include <unistd.h>

namespace cairn::shim {
namespace {

using Words = char* const*;

Call searchFor(const char* name) {
  return std::strchr(name, '/') != nullptr ? Call::Exec : Call::ExecOnPath;
}

/// A successful exec never returns, so the attempt is logged first.
template <class Attempt> int executed(Call call, const char* path, Attempt attempt) {
  log({call, path});
  const int result = attempt();
  log({call, path, "", errno});
  return result;
}

template <class Attempt> int spawned(Call call, const char* path, Attempt attempt) {
  log({call, path});
  const int error = attempt();
  if (error != 0)
    log({call, path, "", error});
  return error;
}

/// Turns the arguments of execl and its kin into an array, and leaves `rest` behind its end.
template <class Use> int withWords(char* first, va_list& rest, Use use) {
  va_list counted;
  va_copy(counted, rest);
  size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counted, char*))
    ++count;
  va_end(counted);
  auto** words = static_cast<char**>(__builtin_alloca(count * sizeof(char*)));
  words[0] = first;
  for (size_t index = 1; index < count; ++index)
    words[index] = va_arg(rest, char*);
  const int result = use(words);
  va_end(rest);
  return result;
}

/// Apart from its caller, which must have nothing on the stack.
[[gnu::noinline]] void logLoad(const char* path) {
  if (path != nullptr)
    log({Call::Load, path});
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names are libc's.

CAIRN_HOOK(int, execve, const char* path, Words words, Words variables) {
  return executed(Call::Exec, path, [&] { return CAIRN_NEXT(execve)(path, words, variables); });
}
CAIRN_HOOK(int, execv, const char* path, Words words) {
  return executed(Call::Exec, path, [&] { return CAIRN_NEXT(execv)(path, words); });
}
CAIRN_HOOK(int, execvp, const char* name, Words words) {
  return executed(searchFor(name), name, [&] { return CAIRN_NEXT(execvp)(name, words); });
}
CAIRN_HOOK(int, execvpe, const char* name, Words words, Words variables) {
  return executed(searchFor(name), name,
                  [&] { return CAIRN_NEXT(execvpe)(name, words, variables); });
}

CAIRN_HOOK(int, execl, const char* path, char* first, ...) {
  va_list rest;
  va_start(rest, first);
  return withWords(first, rest, [&](Words words) { return hookexecv(path, words); });
}
CAIRN_HOOK(int, execlp, const char* name, char* first, ...) {
  va_list rest;
  va_start(rest, first);
  return withWords(first, rest, [&](Words words) { return hookexecvp(name, words); });
}
CAIRN_HOOK(int, execle, const char* path, char* first, ...) {
  va_list rest;
  va_start(rest, first);
  return withWords(first, rest,
                   [&](Words words) { return hookexecve(path, words, va_arg(rest, Words)); });
}

CAIRN_HOOK(int, posix_spawn, pid_t* child, const char* path, void* actions, void* attributes,
           Words words, Words variables) {
  return spawned(Call::Exec, path, [&] {
    return CAIRN_NEXT(posix_spawn)(child, path, actions, attributes, words, variables);
  });
}
CAIRN_HOOK(int, posix_spawnp, pid_t* child, const char* name, void* actions, void* attributes,
           Words words, Words variables) {
  return spawned(searchFor(name), name, [&] {
    return CAIRN_NEXT(posix_spawnp)(child, name, actions, attributes, words, variables);
  });
}

CAIRN_HOOK(void*, dlopen, const char* path, int flags) {
  logLoad(path);
  // This must stay a tail call: dlopen searches the run path of whoever it will return to.
  return CAIRN_NEXT(dlopen)(path, flags);
}

CAIRN_HOOK(int, dlclose, void* library) {
  logLibraries();
  return CAIRN_NEXT(dlclose)(library);
}

// lld and mold end this way, to save the time of destructors.
#define CAIRN_HOOK_EXIT(function)                                                                  \
  CAIRN_HOOK(void, function, int status) {                                                         \
    logHastyExit();                                                                                \
    CAIRN_NEXT(function)(status);                                                                  \
  }
CAIRN_HOOK_EXIT(_exit)
CAIRN_HOOK_EXIT(_Exit)

#define CAIRN_HOOK_GETENV(function)                                                                \
  CAIRN_HOOK(char*, function, const char* name) {                                                  \
    log({Call::Variable, name});                                                                   \
    return CAIRN_NEXT(function)(name);                                                             \
  }
CAIRN_HOOK_GETENV(getenv)
CAIRN_HOOK_GETENV(secure_getenv)

// These only mark the trace. None takes more than six arguments, each of which fits a register.
#define CAIRN_HOOK_MARK(call, name)                                                                \
  CAIRN_HOOK(long, name, long a, long b, long c, long d, long e, long f) {                         \
    log({call, #name});                                                                            \
    return CAIRN_NEXT(name)(a, b, c, d, e, f);                                                     \
  }
CAIRN_HOOK_MARK(Call::LocalTime, localtime)
CAIRN_HOOK_MARK(Call::LocalTime, localtime_r)
CAIRN_HOOK_MARK(Call::LocalTime, ctime)
CAIRN_HOOK_MARK(Call::LocalTime, ctime_r)

#define CAIRN_HOOK_UNMODELLED(name) CAIRN_HOOK_MARK(Call::Unmodelled, name)
CAIRN_HOOK_UNMODELLED(chdir)
CAIRN_HOOK_UNMODELLED(fchdir)
CAIRN_HOOK_UNMODELLED(mkdirat)
CAIRN_HOOK_UNMODELLED(mkdtemp)
CAIRN_HOOK_UNMODELLED(rmdir)
CAIRN_HOOK_UNMODELLED(link)
CAIRN_HOOK_UNMODELLED(linkat)
CAIRN_HOOK_UNMODELLED(symlink)
CAIRN_HOOK_UNMODELLED(symlinkat)
CAIRN_HOOK_UNMODELLED(renameat2)
CAIRN_HOOK_UNMODELLED(mknod)
CAIRN_HOOK_UNMODELLED(mkfifo)
CAIRN_HOOK_UNMODELLED(truncate)
CAIRN_HOOK_UNMODELLED(truncate64)
CAIRN_HOOK_UNMODELLED(utime)
CAIRN_HOOK_UNMODELLED(utimes)
CAIRN_HOOK_UNMODELLED(utimensat)
CAIRN_HOOK_UNMODELLED(futimens)
CAIRN_HOOK_UNMODELLED(fdopendir)
CAIRN_HOOK_UNMODELLED(scandir)
CAIRN_HOOK_UNMODELLED(scandir64)
CAIRN_HOOK_UNMODELLED(shm_open)
CAIRN_HOOK_UNMODELLED(connect)
CAIRN_HOOK_UNMODELLED(system)
CAIRN_HOOK_UNMODELLED(popen)
CAIRN_HOOK_UNMODELLED(fexecve)
CAIRN_HOOK_UNMODELLED(execveat)
CAIRN_HOOK_UNMODELLED(posix_spawn_file_actions_addopen)

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

/// dlsym takes a lock, which the child of a vfork must not.
[[gnu::constructor]] void findExecs() {
  CAIRN_NEXT(execve);
  CAIRN_NEXT(execv);
  CAIRN_NEXT(execvp);
  CAIRN_NEXT(execvpe);
  CAIRN_NEXT(_exit);
  CAIRN_NEXT(_Exit);
}

} // namespace

} // namespace cairn::shim
