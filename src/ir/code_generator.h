#pragma once

#include "support/error.h"

namespace llvm {
class TargetLibraryInfoImpl;
class TargetMachine;
namespace legacy {
class PassManager;
} // namespace legacy
} // namespace llvm

namespace cairn::ir {

/// Adds the passes that write a module to `out` as an object, as clang's BackendUtil.cpp does.
Error addCodeGenerator(llvm::legacy::PassManager& passes, llvm::TargetMachine& machine,
                       const llvm::TargetLibraryInfoImpl& library, llvm::raw_pwrite_stream& out);

} // namespace cairn::ir
