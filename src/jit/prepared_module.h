// A source's bitcode, changed so that each function can be compiled apart from the rest.
#pragma once

#include "jit/outline.h"
#include "jit/plan.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace cairn::jit {

class Compiler;

/// A module with a context of its own, which holds all the memory that is spent on it.
struct OwnedModule {
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
};

Expected<OwnedModule> parseBitcode(StringRef bitcode);

struct PreparedModule {
  OwnedModule ir;
  std::string tag; ///< Its source's.
  bool isWatched = false;
  /// Those that are reached through stubs. The others are fixed: they are part of the skeleton.
  llvm::DenseSet<const llvm::Function*> lazy;
  /// Tables of a lazy function's labels. Each of its bodies has its own.
  llvm::DenseSet<const llvm::GlobalVariable*> labelTables;
  llvm::DenseSet<const llvm::Value*> implied; ///< Imports that only the machine code may use.
  std::vector<Trait> traits;

  bool isLazy(const llvm::GlobalValue& global) const {
    return lazy.contains(llvm::dyn_cast<llvm::Function>(&global));
  }
  bool isLabelTable(const llvm::GlobalValue& global) const {
    return labelTables.contains(llvm::dyn_cast<llvm::GlobalVariable>(&global));
  }
};

/// Nothing if the file has assembly code that ties it together.
Expected<std::optional<PreparedModule>> prepare(StringRef bitcode, const Plan::Source& source,
                                                bool isWatched, Compiler& compiler);

} // namespace cairn::jit
