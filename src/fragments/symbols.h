// The module's globals, under names that an edit elsewhere leaves alone, with all that later steps
// learn of each. The module itself is never changed, so it can still be compiled whole.
#pragma once

#include "fragments/fragment.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <deque>

namespace llvm {
class DIFile;
class DINode;
class GlobalValue;
class Module;
class TargetLibraryInfoImpl;
} // namespace llvm

namespace cairn::fragments {

struct Symbol;

struct SourceLine {
  llvm::DIFile* file = nullptr;
  unsigned number = 0;
};

/// What a function says of its source, each in the order of first mention. Its key and its
/// fragments have only the indices.
struct SourceTables {
  std::vector<SourceLine> lines;       ///< The first stands for line 0.
  std::vector<llvm::DINode*> entities; ///< Scopes, variables and labels. The subprogram is first.
  std::vector<uint32_t> numbers;       ///< See loose_numbers.h.
  std::vector<uint64_t> cookies;       ///< Clang's source locations, from `!srcloc`.
};

/// What a unit gets of a symbol that it refers to, beside the declaration.
enum class Sharing : uint8_t {
  Nothing,
  Initializer,
  Copy,         ///< Its body, for the inliner to judge.
  OnlyCallCopy, ///< Its body, for the one call that there is.
  WholeCopy,    ///< Its body however large, since the program may count on its being inlined.
};

struct Reference {
  Symbol* symbol = nullptr;
  uint32_t uses = 0;
  uint32_t calls = 0;          ///< Those of the uses that call it.
  bool forcesInlining = false; ///< One of the calls does, as under `flatten`.
  Sharing sharing = Sharing::Nothing;

  bool isCopied() const { return sharing >= Sharing::Copy; }
};

/// A body, an initialiser or an alias, with the companions' too.
struct Definition {
  Digest digest;
  uint64_t length = 0; ///< Of what was hashed.
  uint32_t weight = 0; ///< See `weightOf`.
  bool callsIndirectly = false;
  std::vector<Reference> references;
  SourceTables tables;
};

struct Symbol {
  llvm::GlobalValue* global = nullptr;
  std::string name;
  /// What a reference to it means: itself, or the target of an alias that cannot be overridden.
  Symbol* target = this;
  /// Aliases, ifuncs and tables of labels are the companions of a function, and defined with it.
  Symbol* owner = nullptr;
  std::vector<Symbol*> companions;
  bool isConstant = false;     ///< A variable that is declared so, or a static that nothing writes.
  bool isRetained = false;     ///< In llvm.used.
  bool shadowsBuiltin = false; ///< Defined here under the name of a library function.

  Digest declaration;
  std::optional<Definition> definition;

  /// Of its definition and of all that its unit gets of others.
  std::optional<Digest> closure;
  uint64_t effort = 0; ///< Roughly the length of all that.

  FunctionId id() const;
  bool isFunction() const;
  /// Whether this object can hold its definition, as opposed to only knowing it.
  bool isEmittable() const;
};

class SymbolTable {
public:
  /// Takes out of `library` the functions whose names mean something else in this module, so that
  /// no pass adds a call to one.
  Error read(llvm::Module& module, llvm::TargetLibraryInfoImpl& library);
  /// Those names.
  const std::vector<std::string>& takenNames() const { return takenNames_; }

  Symbol& operator[](const llvm::GlobalValue& global) const { return *byGlobal_.at(&global); }
  Symbol* find(StringRef name) const { return byName_.lookup(name); }
  Symbol* find(FunctionId id) const { return byId_.lookup(static_cast<uint64_t>(id)); }
  /// In the module's order.
  std::deque<Symbol>& all() { return all_; }
  const std::deque<Symbol>& all() const { return all_; }

private:
  void giveNames(llvm::Module& module);
  void findBuiltins(llvm::TargetLibraryInfoImpl& library);
  Error findOwners();

  std::deque<Symbol> all_;
  std::vector<std::string> takenNames_;
  llvm::DenseMap<const llvm::GlobalValue*, Symbol*> byGlobal_;
  llvm::DenseMap<StringRef, Symbol*> byName_;
  llvm::DenseMap<uint64_t, Symbol*> byId_;
};

FunctionId idOf(StringRef name);

} // namespace cairn::fragments
