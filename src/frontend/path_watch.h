// Learns whether the checkout's path came into the program. Searching the object would not tell: a
// type may hold only the length of `__FILE__`, and a constant only its hash.
#pragma once

#include "job/checkout.h"

#include <llvm/ADT/StringSet.h>

namespace clang {
class CompilerInstance;
class Token;
} // namespace clang

namespace cairn {

class PathWatch {
public:
  void attach(clang::CompilerInstance& compiler);
  /// Once the file is parsed, and while its AST is there.
  PathReach judge(clang::CompilerInstance& compiler, StringRef root) const;

private:
  class Callbacks;

  void see(const clang::Token& token);

  llvm::StringSet<> expansions_; ///< Of `__FILE__` and `__BASE_FILE__`.
  bool namesFunctions_ = false;
  /// The plain name of a conversion function holds a type, whose path no prefix map changes.
  bool namesConversions_ = false;
  bool followsOperator_ = false;
  std::optional<int> conversionDepth_; ///< In braces, while in what may be such a function.
  bool dumpsTypes_ = false;            ///< Their names may hold paths, as a function's may.
  bool hasAbsoluteLineDirective_ = false;
};

} // namespace cairn
