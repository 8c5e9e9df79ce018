// Which definitions an object needs. A static or inline function is needed only if a call to it is
// left after inlining, so the answer grows as fragments arrive.
#pragma once

#include "fragments/symbols.h"

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Comdat;
} // namespace llvm

namespace cairn::fragments {

class Liveness {
public:
  /// Starts with all that other objects may use.
  explicit Liveness(SymbolTable& symbols);

  /// The functions that have become live since the last call.
  std::vector<Symbol*> takeFunctions() { return std::exchange(functions_, {}); }
  /// Makes live what this code refers to.
  void addUsesOf(const ElfObject& code);
  const llvm::DenseSet<const Symbol*>& live() const { return live_; }

  /// The functions that will be live unless the optimiser finds their callers dead. Starting on
  /// them all at once keeps more cores busy than going call by call.
  std::vector<Symbol*> predictFunctions() const;

private:
  void add(Symbol& symbol);

  SymbolTable& symbols_;
  llvm::DenseMap<const llvm::Comdat*, llvm::SmallVector<Symbol*, 1>> groups_;
  llvm::DenseSet<const Symbol*> live_;
  std::vector<Symbol*> functions_;
};

} // namespace cairn::fragments
