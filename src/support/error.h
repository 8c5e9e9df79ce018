// The one way to return errors: llvm::Error and llvm::Expected. Also brings LLVM's vocabulary
// types into the namespace.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/Error.h>

#include <cerrno>

namespace cairn {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::function_ref;
using llvm::StringRef;
using llvm::Twine;

Error makeError(const Twine& message);

/// "ACTION: No such file or directory", for a system call that has just failed.
Error systemError(const Twine& action, int number = errno);

/// For callers to whom a failure means the same as no value.
template <class T> std::optional<T> orNothing(Expected<T> value) {
  return llvm::expectedToOptional(std::move(value));
}

} // namespace cairn

#define CAIRN_JOIN_INNER(a, b) a##b
#define CAIRN_JOIN(a, b) CAIRN_JOIN_INNER(a, b)

/// Returns from the calling function if `expression` is a failed llvm::Error.
#define CAIRN_TRY(expression)                                                                      \
  do {                                                                                             \
    if (::llvm::Error cairnError = (expression))                                                   \
      return cairnError;                                                                           \
  } while (false)

/// `CAIRN_ASSIGN(auto file, open())` unwraps an llvm::Expected, or returns its error.
// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration.
#define CAIRN_ASSIGN(target, expression)                                                           \
  auto CAIRN_JOIN(cairnValue, __LINE__) = (expression);                                            \
  if (!CAIRN_JOIN(cairnValue, __LINE__))                                                           \
    return CAIRN_JOIN(cairnValue, __LINE__).takeError();                                           \
  target = std::move(*CAIRN_JOIN(cairnValue, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
