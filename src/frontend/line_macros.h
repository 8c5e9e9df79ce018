// Notes what `__LINE__` expands to, so that such numbers can be kept out of a function's key.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace clang {
class CodeGenerator;
class Preprocessor;
} // namespace clang

namespace llvm {
class Function;
} // namespace llvm

namespace cairn {

class LineMacros {
public:
  void attach(clang::Preprocessor& preprocessor);

  /// Whether a number in a function seems to come from `__LINE__`. A wrong answer costs only speed.
  bool explains(clang::CodeGenerator& generator, const llvm::Function& function,
                uint32_t number) const;

private:
  llvm::DenseSet<uint64_t> lines_;
};

} // namespace cairn
