// Binds the indices in fragments to today's source, and finds what their DIEs will refer to.
#pragma once

#include "fragments/symbols.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace llvm {
class DICompositeType;
class DISubprogram;
} // namespace llvm

namespace cairn::fragments {

/// A function's description, read against the source.
struct BoundCode {
  const Symbol* symbol = nullptr;
  const CodeDescription* description = nullptr;
  /// One for each of the description's. Null for a callee that only the optimiser knows.
  std::vector<const Symbol*> functions;

  /// Null for a callee without debug info.
  llvm::DINode* entityOf(const CodeEntry& entry) const;
  SourceLine lineOf(const SourceRef& line) const;
};

struct SubprogramUse {
  const BoundCode* code = nullptr; ///< Its own, if the object has that.
  bool isInlined = false;
  llvm::SetVector<llvm::DINode*> locals; ///< Its variables and labels.
};

struct DebugSurvey {
  std::vector<BoundCode> code;
  /// Those with code in the object, be it their own or inlined.
  llvm::MapVector<llvm::DISubprogram*, SubprogramUse> subprograms;
  /// The subprograms, types and files that the skeleton must have.
  llvm::SetVector<llvm::DINode*> wanted;
  /// Those whose size is a variable.
  llvm::SetVector<llvm::DICompositeType*> variableArrays;
};

using DescribedFunction = std::pair<const Symbol*, const CodeDescription*>;

Expected<DebugSurvey> surveyDebugInfo(const SymbolTable& symbols,
                                      ArrayRef<DescribedFunction> functions);

/// Of a variable, label or block: the block or subprogram that it stands in.
llvm::DINode* scopeOf(const llvm::DINode& local);

} // namespace cairn::fragments
