#include "ir/assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace cairn::ir {
namespace {

bool isInWord(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

} // namespace

std::optional<StringRef> assemblyOf(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || !call->isInlineAsm())
    return std::nullopt;
  return llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
}

std::vector<StringRef> wordsOf(StringRef assembly) {
  std::vector<StringRef> words;
  while (!(assembly = assembly.drop_until(isInWord)).empty()) {
    words.push_back(assembly.take_while(isInWord));
    assembly = assembly.drop_front(words.back().size());
  }
  return words;
}

bool hasTopLevelAssembly(const llvm::Module& module) {
  return !llvm::all_of(llvm::split(module.getModuleInlineAsm(), '\n'), [&](StringRef line) {
    line = line.trim();
    return line.empty() || (line.consume_front(".globl ") &&
                            module.getNamedValue(line) == nullptr && llvm::all_of(line, isInWord));
  });
}

} // namespace cairn::ir
