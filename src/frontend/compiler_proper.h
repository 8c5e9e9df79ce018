// `clang -cc1`, in this process.
#pragma once

#include "frontend/surroundings.h"

namespace clang {
class CodeGenAction;
class CompilerInstance;
} // namespace clang

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace cairn {

/// The stages of a compile, in their order.
class CompileObserver {
public:
  virtual ~CompileObserver() = default;

  virtual void configured(clang::CompilerInstance&) {}
  /// In a compile that makes code: the main file is open, and only it has source locations.
  virtual void opened(clang::CompilerInstance&, clang::CodeGenAction&) {}
  virtual void parsing(clang::CompilerInstance&) {}
  /// Clang would now build an implicit module. Says whether the file has been put at `path`.
  virtual bool provideModule(StringRef /*path*/) { return false; }
  /// The front end has succeeded, and no pass has run.
  virtual void generated(clang::CompilerInstance&, llvm::PassBuilder&, llvm::Module&) {}
  /// The back end has ended too, if it ran. The count of warnings is yet to be printed.
  virtual void ended(clang::CompilerInstance&) {}
};

/// `arguments` start with the compiler's path and "-cc1". Gives the exit status, or has `host` end
/// the job if it is not one that makes code, a precompiled header or a module.
int runCompilerProper(ArrayRef<std::string> arguments, llvm::vfs::FileSystem& files,
                      Surroundings& surroundings, CompileHost& host, CompileObserver& observer);

} // namespace cairn
