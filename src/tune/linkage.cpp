#include "tune/linkage.h"

#include "tune/marks.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace cairn::tune {
namespace {

using namespace llvm;

/// Other files may pass its address on to any caller.
bool isUsedByOtherFile(const Function& function) {
  return any_of(function.users(), [&](const User* user) {
    const auto* instruction = dyn_cast<Instruction>(user);
    return instruction == nullptr || instruction->getFunction()->getFnAttribute(fileMark) !=
                                         function.getFnAttribute(fileMark);
  });
}

/// The C++ library defines all that it declares.
bool isOfStandardLibrary(StringRef symbol) {
  return symbol.consume_front("_Z") && symbol.ltrim("NKRO").starts_with("S");
}

} // namespace

void protectLinkage(Module& module) {
  for (Function& function : module) {
    if (function.hasAvailableExternallyLinkage()) {
      if (!function.hasAddressTaken() && !isOfStandardLibrary(function.getName())) {
        function.setName(function.getName() + ".inline");
        function.setLinkage(GlobalValue::InternalLinkage);
      }
    } else if (!function.isDeclaration() && function.hasExternalLinkage() &&
               !function.isDSOLocal() &&
               (function.hasFnAttribute(interposableMark) || isUsedByOtherFile(function))) {
      function.setLinkage(GlobalValue::WeakAnyLinkage);
      function.addFnAttr(preemptibleMark);
    }
  }
}

void restoreLinkage(Module& module) {
  for (Function& function : module)
    if (function.hasFnAttribute(preemptibleMark) && function.hasWeakAnyLinkage())
      function.setLinkage(GlobalValue::ExternalLinkage);
}

} // namespace cairn::tune
