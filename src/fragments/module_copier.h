// Copies globals into a small module of their own, where whatever else they mention is declared.
//
// A static becomes a hidden global, so that other units can reach it; assembly makes it local
// again. Named structures become literal ones, since keys do not tell equal structures apart.
#pragma once

#include "fragments/symbols.h"

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace cairn::fragments {

class LiteralTypes final : public llvm::ValueMapTypeRemapper {
public:
  llvm::Type* remapType(llvm::Type* type) override;

private:
  llvm::DenseMap<llvm::Type*, llvm::Type*> mapped_;
};

class ModuleCopier final : private llvm::ValueMaterializer {
public:
  /// The new module has the target and the flags of `source`.
  ModuleCopier(const llvm::Module& source, const SymbolTable& symbols, LiteralTypes& types);
  ~ModuleCopier();

  llvm::Module& module() { return *module_; }
  std::unique_ptr<llvm::Module> take() { return std::move(module_); }

  /// Defines these symbols of the source. It must come before all else.
  void define(ArrayRef<const Symbol*> symbols);
  /// Shows the optimiser a constant's value.
  void addInitializer(const Symbol& symbol);
  /// Shows the optimiser a function of another small module, and all that it could see there.
  void addCopy(const llvm::Function& function);

  llvm::GlobalValue& copyOf(const Symbol& symbol);

private:
  llvm::Value* materialize(llvm::Value* value) override;
  llvm::GlobalValue& declare(const llvm::GlobalValue& original, StringRef name);
  llvm::GlobalValue& create(const llvm::GlobalValue& original, StringRef name, bool isDefinition);
  void copyProperties(llvm::GlobalValue& copy, const llvm::GlobalValue& original);
  void fill(llvm::GlobalValue& copy, const llvm::GlobalValue& original);
  void fillFunction(llvm::Function& copy, const llvm::Function& original);

  const llvm::Module& source_;
  const SymbolTable& symbols_;
  LiteralTypes& types_;
  std::unique_ptr<llvm::Module> module_;
  llvm::ValueToValueMapTy map_;
  llvm::ValueMapper mapper_;
  /// Definitions of other small modules that have been mentioned, and not looked at yet.
  std::deque<const llvm::GlobalObject*> pending_;
};

} // namespace cairn::fragments
