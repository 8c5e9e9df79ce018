// LLVM's code generator, kept from one small module to the next.
#pragma once

#include "support/error.h"

#include <array>
#include <memory>
#include <string>

namespace llvm {
class Module;
class TargetLibraryInfoImpl;
class TargetMachine;
} // namespace llvm

namespace cairn::fragments {

class ObjectEmitter {
public:
  ObjectEmitter(llvm::TargetMachine& machine, llvm::TargetLibraryInfoImpl& library);
  ~ObjectEmitter();

  Expected<std::string> emit(llvm::Module& module);

private:
  struct CodeGenerator;
  Expected<std::unique_ptr<CodeGenerator>> makeCodeGenerator() const;

  llvm::TargetMachine& machine_;
  llvm::TargetLibraryInfoImpl& library_;
  /// Building one takes as long as compiling a small function, and LLVM resets them after a module
  /// (`llc -compile-twice`). Two things stay with the AsmPrinter: whether that module had unwind
  /// tables, so there is one for each answer; and its count for `%=`, so assembly code gets its
  /// own.
  std::array<std::unique_ptr<CodeGenerator>, 2> generators_;
};

} // namespace cairn::fragments
