#include "fragments/ir_writer.h"

#include "fragments/debug_stubs.h"
#include "fragments/sharing.h"
#include "fragments/suitability.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/SaveAndRestore.h>

namespace cairn::fragments {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

/// The bits in which an instruction keeps its alignment, volatility, ordering, predicate, calling
/// convention and the like. Taking them whole cannot miss one.
uint16_t packedStateOf(const llvm::Value& value) {
  struct Access : llvm::Value {
    using Value::getSubclassDataFromValue;
  };
  return (value.*&Access::getSubclassDataFromValue)();
}

} // namespace

void IrWriter::number(uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    text_.push_back(static_cast<char>(value | 0x80));
  text_.push_back(static_cast<char>(value));
}

void IrWriter::text(StringRef value) {
  number(value.size());
  text_ += value;
}

bool IrWriter::isNew(const void* thing) {
  if (thing == nullptr || isSharing_) {
    number(thing == nullptr ? 0 : 1);
    return thing != nullptr;
  }
  const auto [entry, added] = numbers_.try_emplace(thing, numbers_.size() + 2);
  number(added ? 1 : entry->second);
  return added;
}

void IrWriter::shared(const void* thing, function_ref<void()> spell) {
  if (!isNew(thing))
    return;
  if (const auto known = digests_.find(thing); known != digests_.end())
    return digest(known->second);
  const size_t start = text_.size();
  {
    const llvm::SaveAndRestore sharing(isSharing_, true);
    spell();
  }
  const Digest result = digests_[thing] = Digest::of(StringRef(text_).drop_front(start));
  text_.resize(start);
  digest(result);
}

void IrWriter::refuse(const Twine& what, FragmentUse reason) {
  if (!refusal_)
    refusal_ = {reason, what.str()};
}

Expected<Definition> IrWriter::finish() {
  definition_.digest = Digest::of(text_);
  definition_.length = text_.size();
  text_.clear();
  numbers_.clear();
  references_.clear();
  lines_.clear();
  cookies_.clear();
  looseNumbers_.clear();
  if (refusal_)
    return obstacleError(refusal_->reason, refusal_->detail);
  return std::exchange(definition_, {});
}

void IrWriter::type(llvm::Type* type) {
  shared(type, [&] {
    number(type->getTypeID());
    if (type->isIntegerTy())
      number(type->getIntegerBitWidth());
    else if (type->isPointerTy())
      number(type->getPointerAddressSpace());
    else if (type->isArrayTy())
      number(type->getArrayNumElements());
    else if (const auto* vector = dyn_cast<llvm::VectorType>(type))
      number(vector->getElementCount().getKnownMinValue());
    else if (const auto* record = dyn_cast<llvm::StructType>(type))
      number(record->isOpaque() ? 2 : static_cast<int>(record->isPacked()));
    else if (type->isFunctionTy())
      number(static_cast<int>(type->isFunctionVarArg()));
    else if (type->isTargetExtTy())
      refuse("a type of the target's own");
    for (llvm::Type* part : type->subtypes())
      this->type(part);
  });
}

void IrWriter::attribute(llvm::Attribute attribute) {
  if (!attribute.isTypeAttribute())
    return shared(attribute.getRawPointer(), [&] { text(attribute.getAsString()); });
  number(attribute.getKindAsEnum());
  type(attribute.getValueAsType());
}

void IrWriter::attributes(llvm::AttributeList list) {
  shared(list.getRawPointer(), [&] {
    for (const llvm::AttributeSet set : list) {
      number(set.getNumAttributes());
      shared(set.begin(), [&] {
        for (const llvm::Attribute each : set)
          attribute(each);
      });
    }
  });
}

void IrWriter::reference(const llvm::GlobalValue& global, const llvm::CallBase* call) {
  Symbol* symbol = symbols_[global].target;
  std::vector<Reference>& references = definition_.references;
  const auto [entry, added] = references_.try_emplace(symbol, references.size());
  if (added)
    references.push_back({symbol});
  ++references[entry->second].uses;
  if (call != nullptr) {
    ++references[entry->second].calls;
    references[entry->second].forcesInlining |=
        call->getAttributes().hasFnAttr(llvm::Attribute::AlwaysInline);
  }
  number(llvm::Value::FunctionVal);
  number(entry->second);
  if (added)
    text(symbol->name);
}

void IrWriter::constant(const llvm::Constant& constant) {
  type(constant.getType());
  const auto bits = [&](const llvm::APInt& number) {
    for (const uint64_t word : ArrayRef(number.getRawData(), number.getNumWords()))
      this->number(word);
  };
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(&constant)) {
    bits(integer->getValue());
  } else if (const auto* real = dyn_cast<llvm::ConstantFP>(&constant)) {
    bits(real->getValue().bitcastToAPInt());
  } else if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    digest(Digest::of(data->getRawDataValues()));
  } else if (const auto* label = dyn_cast<llvm::BlockAddress>(&constant)) {
    value(label->getBasicBlock());
    return;
  } else if (const auto* expression = dyn_cast<llvm::ConstantExpr>(&constant)) {
    number(expression->getOpcode());
    number(expression->getRawSubclassOptionalData());
    if (const auto* address = dyn_cast<llvm::GEPOperator>(expression)) {
      type(address->getSourceElementType());
      const std::optional<llvm::ConstantRange> range = address->getInRange();
      number(range ? range->getBitWidth() : 0);
      if (range) {
        bits(range->getLower());
        bits(range->getUpper());
      }
    } else if (expression->getOpcode() == llvm::Instruction::ShuffleVector) {
      refuse("a constant shuffle");
    }
  } else if (!isa<llvm::ConstantData, llvm::ConstantAggregate>(constant)) {
    refuse("an unusual constant, as of relative vtables");
  }
  number(constant.getNumOperands());
  for (const llvm::Value* operand : constant.operand_values())
    value(operand);
}

void IrWriter::value(const llvm::Value* value) {
  if (const auto* global = dyn_cast<llvm::GlobalValue>(value))
    return reference(*global);
  // The kinds of instructions are left out, since they stand where each is defined.
  number(std::min<unsigned>(value->getValueID(), llvm::Value::InstructionVal));
  if (const auto* wrapped = dyn_cast<llvm::MetadataAsValue>(value))
    return metadata(wrapped->getMetadata());
  if (!isNew(value))
    return;
  if (const auto* fixed = dyn_cast<llvm::Constant>(value)) {
    constant(*fixed);
  } else if (const auto* code = dyn_cast<llvm::InlineAsm>(value)) {
    if (reachesBeyondFunction(code->getAsmString()))
      refuse("a directive that outlasts its function, or reads a file", FragmentUse::Assembly);
    type(code->getFunctionType());
    text(code->getAsmString());
    text(code->getConstraintString());
    for (const bool flag : {code->hasSideEffects(), code->isAlignStack(), code->canThrow(),
                            code->getDialect() == llvm::InlineAsm::AD_Intel})
      number(static_cast<int>(flag));
  }
}

/// Whether a node is wholly made of uniqued tuples, strings and numbers, as those of TBAA are.
bool IrWriter::isPlain(const llvm::MDNode& node) {
  if (const auto [known, added] = plainNodes_.try_emplace(&node, false); !added)
    return known->second;
  const bool result = isa<llvm::MDTuple>(node) && node.isUniqued() &&
                      llvm::all_of(node.operands(), [&](const llvm::Metadata* operand) {
                        const auto* inner = llvm::dyn_cast_or_null<llvm::MDNode>(operand);
                        return inner == nullptr || isPlain(*inner);
                      });
  return plainNodes_[&node] = result;
}

void IrWriter::metadata(const llvm::Metadata* node) {
  number(node == nullptr ? 0 : node->getMetadataID() + 1);
  if (node == nullptr)
    return;
  if (const auto* string = dyn_cast<llvm::MDString>(node))
    return text(string->getString());
  if (const auto* place = dyn_cast<llvm::DILocation>(node))
    return location(place);
  if (const auto* wrapped = dyn_cast<llvm::ValueAsMetadata>(node)) {
    if (isa<llvm::ConstantAsMetadata>(node) && !isa<llvm::ConstantData>(wrapped->getValue()))
      return refuse("metadata that names a global");
    return value(wrapped->getValue());
  }
  const auto* tuple = dyn_cast<llvm::MDTuple>(node);
  if (tuple == nullptr)
    return refuse("debug info in an unusual place");
  const auto spell = [&] {
    number(static_cast<int>(tuple->isDistinct()));
    number(tuple->getNumOperands());
    for (const llvm::Metadata* operand : tuple->operands())
      metadata(operand);
  };
  if (isPlain(*tuple))
    shared(tuple, spell);
  else if (isNew(tuple))
    spell();
}

void IrWriter::line(llvm::DIFile* file, unsigned number) {
  std::vector<SourceLine>& lines = definition_.tables.lines;
  if (number == 0)
    return this->number(0);
  const auto [entry, added] = lines_.try_emplace({file, number}, lines.size());
  if (added)
    lines.push_back({file, number});
  this->number(entry->second);
}

void IrWriter::entity(llvm::DINode* node) {
  if (auto* scope = dyn_cast<llvm::DILocalScope>(node))
    node = scope->getNonLexicalBlockFileScope();
  if (!isNew(node))
    return;
  definition_.tables.entities.push_back(node);
  number(node->getMetadataID());
  if (const auto* subprogram = dyn_cast<llvm::DISubprogram>(node)) {
    const SubprogramShape shape = shapeOf(*subprogram);
    number(shape.flags);
    number(static_cast<int>(shape.hasKeyInstructions));
    line(subprogram->getFile(), subprogram->getScopeLine());
    number(shape.retained.size());
    for (llvm::DINode* retained : shape.retained)
      entity(retained);
  } else if (const auto* variable = dyn_cast<llvm::DILocalVariable>(node)) {
    const VariableShape shape = shapeOf(*variable);
    for (const uint64_t part : {shape.bits, uint64_t{shape.encoding}, uint64_t{shape.argument}})
      number(part);
    entity(variable->getScope());
  } else if (const auto* label = dyn_cast<llvm::DILabel>(node)) {
    entity(label->getScope());
  } else {
    entity(cast<llvm::DILexicalBlock>(node)->getScope());
  }
}

void IrWriter::location(const llvm::DILocation* location) {
  if (!isNew(location))
    return;
  if (definition_.tables.lines.empty())
    return refuse("a source location in a function without debug info");
  line(location->getFile(), location->getLine());
  number(location->getColumn());
  number(location->getAtomGroup());
  number((location->getAtomRank() << 2) | (location->isImplicitCode() ? 2 : 0) |
         (location->isDistinct() ? 1 : 0));
  entity(location->getScope());
  this->location(location->getInlinedAt());
}

void IrWriter::record(const llvm::DbgRecord& record) {
  number(record.getRecordKind() + 1);
  location(record.getDebugLoc().get());
  if (const auto* label = dyn_cast<llvm::DbgLabelRecord>(&record))
    return entity(label->getLabel());
  const auto& variable = cast<llvm::DbgVariableRecord>(record);
  if (variable.isDbgAssign() || variable.hasArgList())
    return refuse("debug records that only passes make");
  number(static_cast<uint64_t>(variable.getType()));
  entity(variable.getVariable());
  number(variable.getExpression()->getNumElements());
  for (const uint64_t element : variable.getExpression()->getElements())
    number(element);
  if (const auto* wrapped = dyn_cast<llvm::ValueAsMetadata>(variable.getRawLocation()))
    value(wrapped->getValue());
  else
    metadata(variable.getRawLocation());
}

/// What Instruction::hasSameSpecialState compares, less the packed bits, and a phi's blocks.
void IrWriter::specialState(const llvm::Instruction& instruction) {
  const auto numbers = [&](const auto& items) {
    number(items.size());
    for (const auto item : items)
      number(static_cast<uint32_t>(item));
  };
  if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
    type(call->getFunctionType());
    attributes(call->getAttributes());
    number(call->arg_size());
    number(call->getNumOperandBundles());
    for (const llvm::CallBase::BundleOpInfo& bundle : call->bundle_op_infos()) {
      text(bundle.Tag->getKey());
      number(bundle.End);
    }
  } else if (const auto* address = dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    type(address->getSourceElementType());
  } else if (const auto* slot = dyn_cast<llvm::AllocaInst>(&instruction)) {
    type(slot->getAllocatedType());
  } else if (const auto* phi = dyn_cast<llvm::PHINode>(&instruction)) {
    for (const llvm::BasicBlock* block : phi->blocks())
      value(block);
  } else if (const auto* choice = dyn_cast<llvm::SwitchInst>(&instruction)) {
    for (const auto& each : choice->cases())
      value(each.getCaseValue());
  } else if (const auto* extract = dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    numbers(extract->getIndices());
  } else if (const auto* insert = dyn_cast<llvm::InsertValueInst>(&instruction)) {
    numbers(insert->getIndices());
  } else if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    numbers(shuffle->getShuffleMask());
  } else if (const auto scope = llvm::getAtomicSyncScopeID(&instruction)) {
    text(instruction.getContext().getSyncScopeName(*scope).value_or(""));
  }
}

void IrWriter::attachment(unsigned kind, const llvm::MDNode& node) {
  if (kindNames_.empty())
    node.getContext().getMDKindNames(kindNames_);
  if (kind == llvm::LLVMContext::MD_dbg || kindNames_[kind] == allocationKind)
    return;
  // Only the kinds that LLVM predefines have fixed numbers.
  shared(&kindNames_[kind], [&] { text(kindNames_[kind]); });
  if (kindNames_[kind] != cookieKind)
    return metadata(&node);
  number(node.getNumOperands());
  for (const llvm::MDOperand& operand : node.operands()) {
    const uint64_t cookie = llvm::mdconst::extract<llvm::ConstantInt>(operand)->getZExtValue();
    const auto [entry, added] = cookies_.try_emplace(cookie, cookies_.size());
    if (added)
      definition_.tables.cookies.push_back(cookie);
    number(entry->second);
  }
}

void IrWriter::attachments(const llvm::Instruction& instruction) {
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>, 4> attached;
  instruction.getAllMetadataOtherThanDebugLoc(attached);
  for (const auto [kind, node] : attached)
    attachment(kind, *node);
  number(0);
}

bool IrWriter::looseNumber(const llvm::Use& operand, LooseTest isLoose) {
  const std::optional<uint32_t> passed = numberPassedOn(operand);
  if (!passed || !isLoose(*cast<llvm::Instruction>(operand.getUser())->getFunction(), *passed))
    return false;
  const auto [entry, added] = looseNumbers_.try_emplace(*passed, looseNumbers_.size());
  if (added)
    definition_.tables.numbers.push_back(*passed);
  number(llvm::Value::InstructionVal + 1); // A kind that `value` never writes.
  number(entry->second);
  return true;
}

void IrWriter::instruction(const llvm::Instruction& instruction, LooseTest isLoose) {
  definition_.weight += weightOf(instruction);
  number(instruction.getOpcode());
  type(instruction.getType());
  if (!instruction.getType()->isVoidTy())
    isNew(&instruction);
  number(packedStateOf(instruction));
  number(instruction.getRawSubclassOptionalData());
  number(instruction.getNumOperands());
  const auto* call = dyn_cast<llvm::CallBase>(&instruction);
  definition_.callsIndirectly |= call != nullptr && call->isIndirectCall();
  for (const llvm::Use& operand : instruction.operands()) {
    if (call != nullptr && call->isCallee(&operand) && isa<llvm::GlobalValue>(operand))
      reference(*cast<llvm::GlobalValue>(operand), call);
    else if (!looseNumber(operand, isLoose))
      value(operand);
  }
  specialState(instruction);
  location(instruction.getDebugLoc().get());
  attachments(instruction);
  for (const llvm::DbgRecord& each : instruction.getDbgRecordRange())
    record(each);
  number(0);
}

void IrWriter::body(const llvm::Function& function, LooseTest isLoose) {
  if (function.hasPrefixData() || function.hasPrologueData() || function.hasGC())
    refuse("data ahead of a function");
  number(static_cast<int>(function.hasPersonalityFn()));
  if (function.hasPersonalityFn())
    value(function.getPersonalityFn());
  llvm::DISubprogram* subprogram = function.getSubprogram();
  number(subprogram == nullptr ? 0 : 1);
  if (subprogram != nullptr) {
    definition_.tables.lines.push_back({subprogram->getFile(), 0});
    entity(subprogram);
  }
  for (const llvm::Argument& argument : function.args())
    isNew(&argument);
  for (const llvm::BasicBlock& block : function) {
    isNew(&block);
    for (const llvm::Instruction& each : block)
      instruction(each, isLoose);
    number(0);
  }
  number(0);
}

} // namespace cairn::fragments
