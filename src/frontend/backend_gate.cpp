#include "frontend/backend_gate.h"

#include "frontend/clang_internals.h"
#include "frontend/ir_edits.h"
#include "frontend/source_checksums.h"
#include "support/serial.h"

#include <llvm/ADT/UniqueVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>

namespace cairn {
namespace {

/// Notices what the back end reports even if a pragma, which is not in the module, silences it.
class NoticingHandler : public llvm::DiagnosticHandler {
public:
  NoticingHandler(std::unique_ptr<DiagnosticHandler> inner, bool& noticed)
      : inner_(std::move(inner)), noticed_(noticed) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&diagnostic);
    noticed_ |= remark == nullptr || remark->isEnabled();
    return inner_->handleDiagnostics(diagnostic);
  }
  bool isAnalysisRemarkEnabled(StringRef) const override { return false; }
  bool isMissedOptRemarkEnabled(StringRef) const override { return false; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return false; }
  bool isAnyRemarkEnabled() const override { return false; }

private:
  std::unique_ptr<DiagnosticHandler> inner_;
  bool& noticed_;
};

/// The order of each value's uses steers the optimiser, so it is part of the input.
BackendInput describeModule(llvm::Module& module, const Digest& options,
                            ArrayRef<StringRef> maskedTexts) {
  // Source locations move with every comment. Short of a diagnostic, only their equality counts.
  llvm::UniqueVector<uint64_t> locations;
  renumberLocations(module, [&](uint64_t raw) { return locations.insert(raw); });
  llvm::SmallVector<char, 0> bitcode;
  llvm::BitcodeWriter writer(bitcode);
  writer.writeModule(module, /*ShouldPreserveUseListOrder=*/true);
  writer.writeStrtab();
  renumberLocations(module, [&](uint64_t number) { return locations[number]; });

  BackendInput input{.checksums = maskChecksums(bitcode, maskedTexts)};
  // Bitcode leaves out the constants that nothing uses, though they count as users themselves.
  std::vector<uint64_t> unwritten = nameCounters(module);
  for (const llvm::GlobalValue& global : module.global_values())
    unwritten.push_back(global.getNumUses());
  input.digest = Hasher("module")
                     .add(options)
                     .add(encode(unwritten))
                     .add({bitcode.data(), bitcode.size()})
                     .finish();
  return input;
}

} // namespace

void BackendGate::pass(llvm::Module& module, const Digest& options, ArrayRef<StringRef> maskedTexts,
                       CompileHost& host, bool mayReuse) {
  llvm::LLVMContext& context = module.getContext();
  if (context.getDiagHandlerPtr()->isAnyRemarkEnabled() ||
      context.getLLVMRemarkStreamer() != nullptr)
    return;
  input_ = describeModule(module, options, maskedTexts);
  if (auto stored = mayReuse ? host.findBackendResult(*input_) : std::nullopt;
      stored && replaceChecksums(stored->output, stored->input.checksums, input_->checksums)) {
    input_->microseconds = stored->input.microseconds;
    reusedOutput_ = std::move(stored->output);
    return emptyModule(module);
  }
  context.setDiagnosticHandler(
      std::make_unique<NoticingHandler>(context.getDiagnosticHandler(), hasDiagnosed_));
  passedAt_ = currentFileTime();
}

void BackendGate::report(Execution& execution, bool undisturbed) {
  if (!input_ || execution.exitCode != 0)
    return;
  if (reusedOutput_) {
    execution.outputs.front().bytes = std::move(*reusedOutput_);
    execution.reuse.skippedBackend = true;
    execution.reuse.savedMicroseconds += input_->microseconds;
  } else if (undisturbed && !hasDiagnosed_) {
    input_->microseconds = microsecondsSince(passedAt_);
    execution.backendInput = std::move(input_);
  }
}

} // namespace cairn
