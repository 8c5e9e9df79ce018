// Compiles one function by itself.
//
// Its *unit* is a small module: the function as the front end left it, its companions, and what
// `Sharing` grants it of the things that it refers to. A callee's copy is first simplified in a
// unit of its own, once for all callers, much as LLVM's inliner works up from the leaves. A unit is
// made of nothing but what `closureOf` covers, so equal keys give equal fragments, in any order.
#pragma once

#include "fragments/backend.h"
#include "fragments/debug_stubs.h"
#include "fragments/module_copier.h"

#include <unordered_map>

namespace cairn::fragments {

class UnitCompiler {
public:
  UnitCompiler(const llvm::Module& source, const SymbolTable& symbols, Backend& backend,
               LiteralTypes& types);
  ~UnitCompiler();

  Fragment compile(const Symbol& function);

private:
  struct Unit {
    std::unique_ptr<llvm::Module> module;
    llvm::Function* function = nullptr;
    std::optional<Obstacle> obstacle;
  };

  Unit makeUnit(const Symbol& function);
  const Unit& simplified(const Reference& callee);
  Expected<Fragment> tryCompile(const Symbol& function);

  const llvm::Module& source_;
  const SymbolTable& symbols_;
  Backend& backend_;
  LiteralTypes& types_;
  DebugStubs stubs_;
  std::unordered_map<const Symbol*, Unit> simplified_;
  std::deque<Unit> retained_;
};

} // namespace cairn::fragments
