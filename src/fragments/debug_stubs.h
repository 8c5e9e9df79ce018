// The debug info that units are compiled with. It has the shape of the real one, so that LLVM
// tracks the same lines, scopes and variables, but holds only indices into `SourceTables`:
//
//   file                            named after the function's id, in hex
//   line of a location              lineBase(id) + the index of the line
//   line of a declaration           1 + the index of the subprogram, variable or label
//   type of a variable              just a size and a signedness
//   cookie of `!srcloc`             the id's high bits, and 1 + the index of the cookie
#pragma once

#include "fragments/symbols.h"

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class DICompileUnit;
class DILocalVariable;
class DISubprogram;
class Function;
class LLVMContext;
} // namespace llvm

namespace cairn::fragments {

constexpr StringRef cookieKind = "srcloc";

/// It names a type, which units do without.
constexpr StringRef allocationKind = "heapallocsite";

/// All that a stub takes from the real subprogram, beside its first line.
struct SubprogramShape {
  uint32_t flags = 0;
  bool hasKeyInstructions = false;
  llvm::SmallVector<llvm::DINode*> retained; ///< Variables and labels.
};
SubprogramShape shapeOf(const llvm::DISubprogram& subprogram);

struct VariableShape {
  uint64_t bits = 0;
  unsigned encoding = 0;
  unsigned argument = 0;
};
VariableShape shapeOf(const llvm::DILocalVariable& variable);

std::optional<FunctionId> functionOfStubFile(StringRef name);
/// The index that a stub's line stands for. What no location of the source had counts as line 0.
uint32_t indexOfStubLine(FunctionId function, uint32_t line);
/// Clang's own cookie for a stub's, or 0.
uint64_t realCookie(const SymbolTable& symbols, uint64_t stub);

class DebugStubs {
public:
  /// Does nothing but replace cookies, if `source` has no debug info.
  explicit DebugStubs(const llvm::Module& source);

  void addCompileUnitTo(llvm::Module& module) const;
  /// Replaces the debug info that `copy` has taken over from the function of `symbol`.
  void replaceIn(llvm::Function& copy, const Symbol& symbol) const;
  /// Gives every function that is only declared a subprogram, so that calls to it are described.
  void describeCallees(llvm::Module& module) const;

private:
  llvm::DICompileUnit* unit_ = nullptr;
};

} // namespace cairn::fragments
