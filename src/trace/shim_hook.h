// How the shim stands in for a function of the C library.
#pragma once

#include "trace/shim_log.h"

#include <dlfcn.h>

namespace cairn::shim {

/// The definition that the shim hides: libc's, or that of a library which the user preloads.
template <class Function> class Next {
public:
  explicit constexpr Next(const char* name) : name_(name) {}

  Function* get() {
    void* address = __atomic_load_n(&address_, __ATOMIC_RELAXED);
    if (address == nullptr) {
      address = ::dlsym(RTLD_NEXT, name_);
      __atomic_store_n(&address_, address, __ATOMIC_RELAXED);
    }
    return reinterpret_cast<Function*>(address);
  }

private:
  const char* name_;
  void* address_ = nullptr;
};

} // namespace cairn::shim

// A hook has a C++ name of its own and takes libc's only as a symbol, which keeps it clear of the
// inline wrappers and redirections in libc's headers.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CAIRN_HOOK(Result, name, ...)                                                              \
  constinit Next<Result(__VA_ARGS__)> next##name(#name);                                           \
  [[gnu::visibility("default")]] Result hook##name(__VA_ARGS__) __asm__(#name);                    \
  Result hook##name(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
#define CAIRN_NEXT(name) next##name.get()
