// Gets the fragments of functions: from the store where it has them, and else by compiling.
#pragma once

#include "fragments/unit_compiler.h"

namespace cairn::fragments {

class Supply {
public:
  /// `settings` is a digest of all but its unit that a fragment depends on.
  Supply(const Digest& settings, UnitCompiler& compiler, FragmentHost& host, FragmentYield& yield)
      : settings_(settings), compiler_(compiler), host_(host), yield_(yield) {}

  Error obtain(ArrayRef<Symbol*> functions);

  const Fragment& operator[](const Symbol& function) const { return held_.at(&function).fragment; }
  const FragmentKey& keyOf(const Symbol& function) const { return held_.at(&function).key; }
  bool wasCompiled(const Symbol& function) const { return held_.at(&function).wasCompiled; }

private:
  struct Held {
    FragmentKey key;
    Fragment fragment;
    bool wasCompiled = false;
  };

  Digest settings_;
  UnitCompiler& compiler_;
  FragmentHost& host_;
  FragmentYield& yield_;
  std::unordered_map<const Symbol*, Held> held_;
};

} // namespace cairn::fragments
