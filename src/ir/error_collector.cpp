#include "ir/error_collector.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>

namespace cairn::ir {

ErrorCollector::ErrorCollector(llvm::LLVMContext& context) : context_(context) {
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* info, void* text) {
        if (info->getSeverity() != llvm::DS_Error)
          return;
        llvm::raw_string_ostream out(*static_cast<std::string*>(text));
        llvm::DiagnosticPrinterRawOStream printer(out);
        info->print(printer << "\n");
      },
      &errors_);
}

ErrorCollector::~ErrorCollector() { context_.setDiagnosticHandlerCallBack(nullptr); }

Error ErrorCollector::check() const {
  return errors_.empty() ? Error::success() : makeError(StringRef(errors_).trim());
}

} // namespace cairn::ir
