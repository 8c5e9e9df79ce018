#include "tune/outline.h"

#include "tune/cold_code.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace cairn::tune {
namespace {

using namespace llvm;

std::vector<uint64_t> countsOf(Function& function, FunctionAnalysisManager& analyses) {
  std::vector<uint64_t> counts;
  if (function.getParent()->getProfileSummary(/*IsCS=*/false) != nullptr) {
    const BlockFrequencyInfo& frequencies = analyses.getResult<BlockFrequencyAnalysis>(function);
    for (const BasicBlock& block : function)
      counts.push_back(frequencies.getBlockProfileCount(&block).value_or(0));
  } else {
    const auto cold = findColdBlocks(function, analyses);
    for (const BasicBlock& block : function)
      counts.push_back(function.hasFnAttribute(Attribute::Cold) || cold.contains(&block) ? 0 : 1);
  }
  return counts;
}

} // namespace

std::vector<Outline> outline(Module& module, FunctionAnalysisManager& analyses) {
  std::vector<Function*> functions;
  DenseMap<const Function*, uint32_t> indices;
  for (Function& function : module) {
    if (!function.isDeclaration()) {
      indices[&function] = functions.size();
      functions.push_back(&function);
    }
  }
  std::vector<Outline> outlines;
  for (Function* function : functions) {
    Outline& each = outlines.emplace_back(Piece{function->getName().str()});
    std::vector<Stretch>& stretches = each.code.stretches;
    const std::vector<uint64_t> counts = countsOf(*function, analyses);
    for (const auto [block, count] : zip(*function, counts)) {
      stretches.push_back({.count = count});
      for (const Instruction& instruction : block) {
        stretches.back().instructions += isa<PHINode, AllocaInst>(instruction) ? 0 : 1;
        const auto* call = dyn_cast<CallBase>(&instruction);
        if (call == nullptr || !indices.contains(call->getCalledFunction()))
          continue;
        each.calls.push_back(
            {static_cast<uint32_t>(stretches.size() - 1), indices[call->getCalledFunction()]});
        stretches.push_back({.count = count});
      }
    }
  }
  return outlines;
}

} // namespace cairn::tune
