#include "tune/inlining.h"

#include "ir/loops.h"
#include "tune/benefit.h"
#include "tune/marks.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace cairn::tune {
namespace {

using namespace llvm;

/// A function of this size is no larger than a call to it.
constexpr unsigned tinySize = 5;

void forEachCall(Module& module, function_ref<void(CallBase&)> visit) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallBase>(&instruction))
        visit(*call);
}

} // namespace

void holdCallsBetweenFiles(Module& module) {
  forEachCall(module, [](CallBase& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || !callee->hasFnAttribute(fileMark) || call.isNoInline() ||
        call.hasFnAttr(Attribute::AlwaysInline) ||
        callee->getFnAttribute(fileMark) == call.getFunction()->getFnAttribute(fileMark) ||
        (callee->size() == 1 && callee->front().size() <= tinySize))
      return;
    call.addFnAttr(Attribute::NoInline);
    call.addFnAttr(Attribute::get(call.getContext(), heldMark));
  });
}

bool release(CallBase& call) {
  if (!call.getAttributes().hasFnAttr(heldMark))
    return false;
  call.removeFnAttr(Attribute::NoInline);
  call.removeFnAttr(heldMark);
  return true;
}

void releaseCalls(Module& module) { forEachCall(module, release); }

void holdCandidates(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(Attribute::NoInline) ||
        function.hasFnAttribute(Attribute::AlwaysInline) ||
        (!ir::hasLoop(function) && none_of(function.args(), isAsked)))
      continue;
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr(heldMark);
  }
}

void releaseCandidates(Module& module) {
  for (Function& function : module) {
    if (!function.hasFnAttribute(heldMark))
      continue;
    function.removeFnAttr(Attribute::NoInline);
    function.removeFnAttr(heldMark);
  }
}

} // namespace cairn::tune
