#pragma once

#include "support/error.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace cairn::ir {

/// While it lives it keeps a context's errors, on which LLVM would end the process, and drops its
/// warnings.
class ErrorCollector {
public:
  explicit ErrorCollector(llvm::LLVMContext& context);
  ErrorCollector(const ErrorCollector&) = delete;
  ~ErrorCollector();

  /// Fails with those so far, one to a line.
  Error check() const;

private:
  llvm::LLVMContext& context_;
  std::string errors_;
};

} // namespace cairn::ir
