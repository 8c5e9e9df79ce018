// One product of one source, and all that is made of it on demand.
#pragma once

#include "jit/compiler.h"
#include "jit/outline.h"
#include "jit/shelf.h"
#include "recipe/compiles.h"

#include <list>

namespace cairn::jit {

class Version;

/// What versions share. They are all for one thread at a time.
struct Workshop {
  const Plan& plan;
  Shelf& shelf;
  Compiler compiler;
  std::list<Version*> loaded; ///< Those with a module in memory, the latest used first.
};

/// The input of one compile.
struct Unit {
  std::string bitcode;
  Level level = Level::Tiered;
  ActionKey key;
  /// The same, for a compile on this thread before another version is loaded.
  std::shared_ptr<llvm::Module> module;
};

class Version {
public:
  Version(Workshop& workshop, SourceIndex index, Product product);
  Version(const Version&) = delete;
  ~Version();

  SourceIndex index() const { return index_; }
  const Plan::Source& source() const { return workshop_.plan.sources[index_]; }
  const ObjectId& content() const { return product_.content; }

  /// Takes the product out of the store, which may lose it while the program runs.
  Error secure();
  Expected<const Outline*> outline();
  /// Its skeleton, unless it cannot be cut up or `isWhole`.
  Expected<std::string> object(bool isWhole);

  /// Of a lazy function. Nothing if it has none of this name.
  Expected<std::optional<Unit>> cutBody(StringRef name, Level level);
  /// Of a literal or another variable. Nothing if it defines none of this name.
  Expected<std::optional<Unit>> cutVariable(StringRef name);

private:
  ActionKey keyOf(StringRef purpose) const;
  /// Null if it cannot be cut up. It lasts until another version's is asked for.
  Expected<const PreparedModule*> load();
  Unit toUnit(std::unique_ptr<llvm::Module> module, Level level) const;
  Expected<std::string> compileWhole();

  Workshop& workshop_;
  SourceIndex index_;
  Product product_;
  std::unique_ptr<PreparedModule> prepared_;
  bool isTied_ = false;
  std::optional<Outline> outline_;
};

/// One for each of a plan's sources.
using Versions = std::vector<std::shared_ptr<Version>>;

} // namespace cairn::jit
