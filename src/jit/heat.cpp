#include "jit/heat.h"

#include "ir/loops.h"
#include "runtime/board.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace cairn::jit {
namespace {

llvm::SetVector<llvm::Instruction*> placesToCount(llvm::Function& body) {
  llvm::SetVector<llvm::Instruction*> places;
  // A variable's room is part of the frame only while it is taken in the first block.
  llvm::Instruction* start = &body.getEntryBlock().front();
  for (llvm::Instruction& instruction : body.getEntryBlock())
    if (const auto* room = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        room && room->isStaticAlloca())
      start = instruction.getNextNode();
  places.insert(start);

  for (const auto& [from, to] : ir::backEdgesOf(body))
    places.insert(&*const_cast<llvm::BasicBlock*>(to)->getFirstInsertionPt());
  return places;
}

} // namespace

void countHeat(llvm::Function& body, llvm::Constant& stub) {
  // After a `longjmp`, only unoptimised code finds its variables as they were.
  if (body.callsFunctionThatReturnsTwice())
    return;
  llvm::Module& unit = *body.getParent();
  llvm::IRBuilder<> builder(unit.getContext());
  auto* heat = new llvm::GlobalVariable(unit, builder.getInt32Ty(), false,
                                        llvm::GlobalValue::PrivateLinkage, builder.getInt32(0));
  llvm::FunctionCallee warm = unit.getOrInsertFunction("cairnWarm", builder.getVoidTy(),
                                                       builder.getPtrTy(), builder.getPtrTy());
  llvm::cast<llvm::Function>(warm.getCallee())->setVisibility(llvm::GlobalValue::HiddenVisibility);
  for (llvm::Instruction* place : placesToCount(body)) {
    builder.SetInsertPoint(place);
    llvm::Value* isCool = builder.CreateICmpULT(builder.CreateLoad(builder.getInt32Ty(), heat),
                                                builder.getInt32(runtime::hotHeat));
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(isCool, place, /*Unreachable=*/false));
    builder.CreateCall(warm, {heat, &stub});
  }
}

} // namespace cairn::jit
