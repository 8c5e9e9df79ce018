// CAIRN_MODE=functions, in the place of clang's back end. If the flags and the module allow it, the
// object is assembled from fragments, and the back end gets an empty module.
#pragma once

#include "fragments/assembly.h"
#include "frontend/host.h"
#include "frontend/line_macros.h"

namespace clang {
class CodeGenAction;
class CompilerInstance;
} // namespace clang

namespace cairn {

class FunctionMode {
public:
  /// Switches the mode on, ahead of parsing.
  void attach(clang::CompilerInstance& compiler, clang::CodeGenAction& action);
  /// False if the module is left to the back end. `command` is a digest of the whole command.
  bool takeOver(clang::CompilerInstance& compiler, llvm::PassBuilder& passes, llvm::Module& module,
                const Digest& command, CompileHost& host);
  void report(Execution& execution);

private:
  clang::CodeGenAction* action_ = nullptr;
  LineMacros lines_;
  fragments::Assembly assembly_;
};

} // namespace cairn
