// LLVM's optimiser and code generator, for modules whose functions carry their own flags.
#pragma once

#include "jit/plan.h"

#include <map>

namespace llvm {
class Module;
} // namespace llvm

namespace cairn::jit {

/// For one thread, and one target.
class Compiler {
public:
  enum class Sections : uint8_t { Few, PerSymbol };

  Compiler();
  ~Compiler();

  /// Even at O0 this lowers coroutines and inlines what must be.
  Error optimize(llvm::Module& module, Level level);
  /// The object is position-independent.
  Expected<std::string> emit(llvm::Module& module, Level level, Sections sections);
  /// Optimises it, if the level says so, and emits it.
  Expected<std::string> compile(llvm::Module& unit, Level level);
  Expected<std::string> compile(StringRef bitcode, Level level);

private:
  struct Machine;
  Expected<Machine*> machineFor(const llvm::Module& module, Level level);

  std::map<Level, std::unique_ptr<Machine>> machines_;
};

} // namespace cairn::jit
