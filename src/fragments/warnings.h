// What the back end has to say about a unit is kept in its fragment, and said again, about today's
// source, whenever the fragment is used.
#pragma once

#include "fragments/symbols.h"

#include <memory>

namespace llvm {
class LLVMContext;
struct DiagnosticHandler;
} // namespace llvm

namespace cairn::fragments {

struct Findings {
  std::vector<Warning> warnings;
  /// Set by any other diagnostic, errors included. Those are left to clang's own back end, which
  /// may not even have them, since it inlines differently.
  std::optional<Obstacle> obstacle;
};

/// Takes the context's diagnostics for as long as it lives.
class DiagnosticCapture {
public:
  DiagnosticCapture(llvm::LLVMContext& context, Findings& findings);
  ~DiagnosticCapture();

private:
  llvm::LLVMContext& context_;
  std::unique_ptr<llvm::DiagnosticHandler> earlier_;
};

struct FunctionWarning {
  const Symbol* function;
  const Warning* warning;
};

/// Reports them through the context, the optimiser's first.
void reportWarnings(const SymbolTable& symbols, ArrayRef<FunctionWarning> warnings);

} // namespace cairn::fragments
