#include "fragments/liveness.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/GlobalValue.h>

namespace cairn::fragments {

Liveness::Liveness(SymbolTable& symbols) : symbols_(symbols) {
  for (Symbol& symbol : symbols.all())
    if (const llvm::Comdat* comdat = symbol.global->getComdat())
      groups_[comdat].push_back(&symbol);
  for (Symbol& symbol : symbols.all())
    if (symbol.isEmittable() && !symbol.global->isDiscardableIfUnused())
      add(symbol);
}

void Liveness::add(Symbol& first) {
  for (llvm::SmallVector<Symbol*> pending{&first}; !pending.empty();) {
    Symbol& symbol = *pending.pop_back_val();
    if (!live_.insert(&symbol).second || !symbol.isEmittable())
      continue;
    // The linker may take this object's copy of a group for all, so it must be whole.
    if (const llvm::Comdat* comdat = symbol.global->getComdat())
      llvm::append_range(pending, std::exchange(groups_[comdat], {}));
    llvm::append_range(pending, symbol.companions);
    if (symbol.owner != nullptr)
      pending.push_back(symbol.owner);
    else if (symbol.isFunction())
      functions_.push_back(&symbol);
    else
      for (const Reference& reference : symbol.definition->references)
        pending.push_back(reference.symbol);
  }
}

void Liveness::addUsesOf(const ElfObject& code) {
  for (const ElfSymbol& used : code.symbols)
    if (Symbol* symbol = used.place == SymbolPlace::Undefined ? symbols_.find(used.name) : nullptr)
      add(*symbol);
}

std::vector<Symbol*> Liveness::predictFunctions() const {
  llvm::SetVector<Symbol*> needed(functions_.begin(), functions_.end()), reached = needed;
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const Reference& reference : reached[next]->definition->references) {
      Symbol& symbol =
          *(reference.symbol->owner != nullptr ? reference.symbol->owner : reference.symbol);
      if (reference.isCopied() || symbol.isEmittable())
        reached.insert(&symbol);
      if (symbol.isFunction() && symbol.isEmittable() && !reference.isCopied())
        needed.insert(&symbol);
    }
  }
  return {needed.begin(), needed.end()};
}

} // namespace cairn::fragments
