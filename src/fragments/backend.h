// LLVM's optimiser and code generator, as clang has set them up for the user's flags.
#pragma once

#include "support/error.h"

#include <llvm/Passes/OptimizationLevel.h>

#include <memory>
#include <string>

namespace llvm {
class Module;
class PassBuilder;
class TargetLibraryInfoImpl;
class TargetMachine;
} // namespace llvm

namespace cairn::fragments {

struct Toolchain {
  llvm::PassBuilder& passes;
  llvm::TargetMachine& machine;
  llvm::TargetLibraryInfoImpl& library;
  llvm::OptimizationLevel level;
};

/// In the modules that it is given, a function that is only available externally has been
/// simplified already, and passes leave it alone.
class Backend {
public:
  explicit Backend(const Toolchain& toolchain);
  ~Backend();

  /// The first half of the pipeline, which ends with inlining.
  void simplify(llvm::Module& module);
  /// The whole pipeline.
  void optimize(llvm::Module& module);
  Expected<std::string> emitObject(llvm::Module& module);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace cairn::fragments
