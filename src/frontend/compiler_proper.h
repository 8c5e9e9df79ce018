// `clang -cc1`, in this process.
#pragma once

#include "frontend/surroundings.h"

namespace clang {
class CodeGenAction;
class CompilerInstance;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace cairn {

/// The stages of a compile, in their order.
class CompileObserver {
public:
  virtual ~CompileObserver() = default;

  virtual void configured(clang::CompilerInstance&) {}
  /// The main file is open, and has its source locations.
  virtual void opened(clang::CompilerInstance&, clang::CodeGenAction&) {}
  virtual void parsing(clang::CompilerInstance&) {}
  /// The front end has succeeded, and no pass has run.
  virtual void generated(clang::CompilerInstance&, llvm::Module&) {}
  /// The back end has ended too, if it ran. The count of warnings is yet to be printed.
  virtual void ended(clang::CompilerInstance&) {}
};

/// `arguments` start with the compiler's path and "-cc1". Gives the exit status, or has `host` end
/// the job if it is not one that makes code from a source.
int runCompilerProper(ArrayRef<std::string> arguments, llvm::vfs::FileSystem& files,
                      Surroundings& surroundings, CompileHost& host, CompileObserver& observer);

} // namespace cairn
