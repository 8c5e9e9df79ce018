#include "fragments/warnings.h"

#include "fragments/debug_stubs.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Function.h>

namespace cairn::fragments {
namespace {

using llvm::dyn_cast;

std::optional<Warning> asWarning(const llvm::DiagnosticInfo& diagnostic) {
  if (diagnostic.getSeverity() != llvm::DS_Warning)
    return std::nullopt;
  if (const auto* frame = dyn_cast<llvm::DiagnosticInfoStackSize>(&diagnostic))
    return LargeFrameWarning{frame->getStackSize(), frame->getStackLimit()};
  if (const auto* call = dyn_cast<llvm::DiagnosticInfoDontCall>(&diagnostic))
    return CallWarning{call->getFunctionName().str(), call->getNote().str(), call->getLocCookie()};
  const auto* failure = dyn_cast<llvm::DiagnosticInfoOptimizationFailure>(&diagnostic);
  if (failure == nullptr)
    return std::nullopt;
  PassWarning warning{failure->getPassName().str(), failure->getMsg()};
  if (failure->isLocationAvailable()) {
    const llvm::DiagnosticLocation place = failure->getLocation();
    warning.function = functionOfStubFile(place.getRelativePath());
    warning.line = warning.function ? indexOfStubLine(*warning.function, place.getLine()) : 0;
    warning.column = place.getColumn();
  }
  return warning;
}

class Collector : public llvm::DiagnosticHandler {
public:
  explicit Collector(Findings& findings) : findings_(findings) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    const auto* remark = dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&diagnostic);
    if (remark != nullptr && !remark->isEnabled())
      return true;
    if (auto warning = asWarning(diagnostic)) {
      findings_.warnings.push_back(std::move(*warning));
    } else if (!findings_.obstacle) {
      // Its text would hold the stubs' numbers.
      findings_.obstacle = {FragmentUse::Diagnostic};
    }
    return true;
  }

private:
  Findings& findings_;
};

struct Reporter {
  const SymbolTable& symbols;
  llvm::Function& function;

  void operator()(const LargeFrameWarning& frame) const {
    function.getContext().diagnose(
        llvm::DiagnosticInfoStackSize(function, frame.size, frame.limit));
  }

  void operator()(const CallWarning& call) const {
    function.getContext().diagnose(llvm::DiagnosticInfoDontCall(
        call.callee, call.note, llvm::DS_Warning, realCookie(symbols, call.cookie)));
  }

  void operator()(const PassWarning& warning) const {
    llvm::DebugLoc place;
    if (const Symbol* holder = warning.function ? symbols.find(*warning.function) : nullptr) {
      const SourceLine line = holder->definition->tables.lines.at(warning.line);
      llvm::LLVMContext& context = function.getContext();
      auto* scope = llvm::cast<llvm::Function>(holder->global)->getSubprogram();
      place = llvm::DILocation::get(context, line.number, warning.column,
                                    llvm::DILexicalBlockFile::get(context, scope, line.file, 0));
    }
    llvm::DiagnosticInfoOptimizationFailure failure(warning.pass.c_str(), "", place,
                                                    &function.getEntryBlock());
    failure << warning.message;
    function.getContext().diagnose(failure);
  }
};

} // namespace

DiagnosticCapture::DiagnosticCapture(llvm::LLVMContext& context, Findings& findings)
    : context_(context), earlier_(context.getDiagnosticHandler()) {
  context.setDiagnosticHandler(std::make_unique<Collector>(findings));
}

DiagnosticCapture::~DiagnosticCapture() { context_.setDiagnosticHandler(std::move(earlier_)); }

void reportWarnings(const SymbolTable& symbols, ArrayRef<FunctionWarning> warnings) {
  for (const bool isOptimizers : {true, false})
    for (const auto [symbol, warning] : warnings)
      if (std::holds_alternative<PassWarning>(*warning) == isOptimizers)
        std::visit(Reporter{symbols, *llvm::cast<llvm::Function>(symbol->global)}, *warning);
}

} // namespace cairn::fragments
