// The cost model of specialization: what a function would save if some arguments were constants.
//
// It folds the constants through the function without changing it, and follows only the branches
// that remain. Each saving counts as often as its block runs in one call, by the profile or else by
// loop depth. Constants that are passed on count in the callee too, which finds wrappers.
#pragma once

#include "tune/findings.h"

#include <llvm/IR/PassManager.h>

#include <map>

namespace llvm {
class Argument;
class CallBase;
class Constant;
} // namespace llvm

namespace cairn::tune {

/// In IR instructions.
constexpr unsigned inlinableSize = 80;

/// One for each parameter: its constant, or null.
using Bindings = std::vector<llvm::Constant*>;

struct Benefit {
  double saved = 0;       ///< Instructions, for each call from outside a recursion.
  double remaining = 0;   ///< Likewise.
  double entries = 1;     ///< How often such a call enters the function.
  unsigned size = 0;      ///< Of the copy.
  unsigned totalSize = 0; ///< With the copies of callees that `saved` counts on.
  bool isAsked = false;   ///< A constant reaches a parameter with CAIRN_SPECIALIZE.
  Effects effects;

  double share() const { return saved == 0 ? 0 : saved / (saved + remaining); }
  /// Whether a copy would be noticeably faster, whatever its size.
  bool isNoticeable() const;
};

/// The callee, if a copy of it could take this call.
llvm::Function* copyableCallee(const llvm::CallBase& call);

/// Whether a copy may have this value in place of the parameter.
bool canBind(const llvm::Argument& parameter, const llvm::Constant& value);

bool isAsked(const llvm::Argument& parameter);

class Benefits {
public:
  explicit Benefits(llvm::FunctionAnalysisManager& analyses) : analyses_(analyses) {}

  const Benefit& of(llvm::Function& function, const Bindings& bindings);

  /// The bindings without those that add next to nothing, so that more calls share a copy.
  Bindings trimmed(llvm::Function& function, Bindings bindings);

private:
  class Folding;
  using Key = std::pair<llvm::Function*, Bindings>;

  llvm::FunctionAnalysisManager& analyses_;
  std::map<Key, Benefit> known_;
  std::vector<Folding*> active_;
};

} // namespace cairn::tune
