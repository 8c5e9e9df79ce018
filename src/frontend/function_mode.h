// CAIRN_MODE=functions, in the place of clang's back end. If the flags and the module allow it, the
// object is assembled from fragments, and the back end gets an empty module.
#pragma once

#include "frontend/host.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace cairn {

class FunctionMode {
public:
  /// False if the module is left to the back end. `command` is a digest of the whole command.
  bool takeOver(clang::CompilerInstance& compiler, llvm::PassBuilder& passes, llvm::Module& module,
                const Digest& command, CompileHost& host);
  void report(Execution& execution);

private:
  std::optional<std::string> object_;
  FragmentReport report_;
  FragmentYield yield_;
};

} // namespace cairn
