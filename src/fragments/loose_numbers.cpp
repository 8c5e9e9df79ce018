//   symbol := "cairn.number." function-id "." index
#include "fragments/loose_numbers.h"

#include "fragments/x86_64.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace cairn::fragments {
namespace {

using llvm::dyn_cast;

constexpr StringRef prefix = "cairn.number.";
constexpr uint64_t limit = 1 << 30;

/// The optimiser takes a symbol for other than zero, which is true of a line. An empty type keeps
/// it from assuming an alignment, or that two symbols differ.
llvm::Constant* symbolFor(llvm::Module& module, const Symbol& function, size_t index) {
  llvm::LLVMContext& context = module.getContext();
  llvm::GlobalVariable* symbol = module.getOrInsertGlobal(
      (prefix + Twine(static_cast<uint64_t>(function.id())) + "." + Twine(index)).str(),
      llvm::ArrayType::get(llvm::Type::getInt8Ty(context), 0));
  symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
  symbol->setMetadata(llvm::LLVMContext::MD_absolute_symbol,
                      llvm::MDBuilder(context).createRange({64, 1}, {64, limit}));
  return llvm::ConstantExpr::getPtrToInt(symbol, llvm::Type::getInt32Ty(context));
}

std::optional<uint32_t> valueOf(StringRef name, const SymbolTable& symbols) {
  uint64_t id = 0;
  size_t index = 0;
  if (!name.consume_front(prefix) || name.consumeInteger(10, id) || !name.consume_front(".") ||
      name.getAsInteger(10, index))
    return std::nullopt;
  const Symbol* function = symbols.find(FunctionId{id});
  return function == nullptr ? std::nullopt
                             : std::optional(function->definition->tables.numbers.at(index));
}

} // namespace

std::optional<uint32_t> numberPassedOn(const llvm::Use& operand) {
  const auto* number = dyn_cast<llvm::ConstantInt>(operand);
  if (number == nullptr || !number->getType()->isIntegerTy(32) || number->isZero() ||
      number->uge(limit))
    return std::nullopt;
  // A local variable, or a parameter of what must be inlined, may go on to `__builtin_constant_p`.
  const auto* call = dyn_cast<llvm::CallBase>(operand.getUser());
  const auto* store = dyn_cast<llvm::StoreInst>(operand.getUser());
  if (call == nullptr ? store == nullptr || llvm::isa<llvm::AllocaInst>(store->getPointerOperand())
                      : !call->isArgOperand(&operand) || call->isInlineAsm() ||
                            call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic ||
                            call->hasFnAttr(llvm::Attribute::AlwaysInline))
    return std::nullopt;
  return number->getZExtValue();
}

void loosenNumbers(llvm::Function& copy, const Symbol& function) {
  llvm::DenseMap<uint32_t, llvm::Constant*> symbols;
  for (const auto [index, number] : llvm::enumerate(function.definition->tables.numbers))
    symbols[number] = symbolFor(*copy.getParent(), function, index);
  if (symbols.empty())
    return;
  for (llvm::Instruction& instruction : llvm::instructions(copy))
    for (llvm::Use& operand : instruction.operands())
      if (llvm::Constant* symbol = symbols.lookup(numberPassedOn(operand).value_or(0)))
        operand.set(symbol);
}

Error bindNumbers(ElfObject& object, const SymbolTable& symbols) {
  llvm::DenseMap<SymbolIndex, uint32_t> values;
  for (auto [index, symbol] : llvm::enumerate(object.symbols)) {
    if (const auto value = valueOf(symbol.name, symbols)) {
      values[index] = *value;
      symbol = {};
    }
  }
  bool areAbsolute = true;
  for (ElfSection& section : object.sections) {
    std::erase_if(section.relocations, [&](const ElfRelocation& relocation) {
      const auto value = relocation.symbol ? values.find(*relocation.symbol) : values.end();
      if (value == values.end())
        return false;
      const unsigned size = machine::sizeOfAbsolute(relocation.type);
      areAbsolute &= size != 0;
      const int64_t sum = value->second + relocation.addend;
      std::memcpy(&section.bytes[relocation.offset], &sum, size);
      return true;
    });
  }
  return areAbsolute ? Error::success() : makeError("a line number that is used as an address");
}

} // namespace cairn::fragments
