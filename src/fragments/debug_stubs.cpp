#include "fragments/debug_stubs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cairn::fragments {
namespace {

using namespace llvm::dwarf;
using llvm::cast;
using llvm::dyn_cast;

constexpr uint64_t cookieIndexMask = (1 << 24) - 1;

/// LLVM marks a row as a statement only if its line's number differs from the last, whatever their
/// files. So each function counts from a number of its own.
uint32_t lineBase(FunctionId function) {
  constexpr uint32_t least = 1 << 24;
  return least + (static_cast<uint64_t>(function) % (1 << 30));
}

llvm::DIFile* fileOf(llvm::LLVMContext& context, FunctionId function) {
  return llvm::DIFile::get(context, llvm::utohexstr(static_cast<uint64_t>(function)), "");
}

llvm::DISubroutineType* noSignature(llvm::LLVMContext& context) {
  return llvm::DISubroutineType::get(context, llvm::DINode::FlagZero, 0,
                                     llvm::MDTuple::get(context, {nullptr}));
}

/// Makes the stubs of one function.
class Stubber {
public:
  Stubber(llvm::LLVMContext& context, llvm::DICompileUnit* unit, const Symbol& symbol)
      : context_(context), unit_(unit), id_(symbol.id()), file_(fileOf(context, id_)) {
    const SourceTables& tables = symbol.definition->tables;
    for (const auto [index, line] : llvm::enumerate(tables.lines))
      lines_[{line.file, line.number}] = lineBase(id_) + index;
    for (const auto [index, node] : llvm::enumerate(tables.entities))
      numbers_[node] = index + 1;
    for (const auto [index, cookie] : llvm::enumerate(tables.cookies))
      cookies_[cookie] = (static_cast<uint64_t>(id_) & ~cookieIndexMask) | (index + 1);
  }

  template <class Node> Node* stub(Node* real) {
    if (real == nullptr)
      return nullptr;
    if (llvm::Metadata* known = stubs_.lookup(real))
      return cast<Node>(known);
    llvm::Metadata* made = make(*real);
    return cast<Node>(stubs_[real] = made);
  }

  llvm::MDNode* stubCookies(const llvm::MDNode& real) const {
    llvm::SmallVector<llvm::Metadata*> cookies;
    for (const llvm::MDOperand& operand : real.operands()) {
      const auto* cookie = llvm::mdconst::extract<llvm::ConstantInt>(operand);
      cookies.push_back(llvm::ConstantAsMetadata::get(
          llvm::ConstantInt::get(cookie->getType(), cookies_.at(cookie->getZExtValue()))));
    }
    return llvm::MDNode::get(context_, cookies);
  }

private:
  unsigned line(llvm::DIFile* file, unsigned number) const {
    return number == 0 ? 0 : lines_.at({file, number});
  }

  llvm::Metadata* make(llvm::Metadata& real) {
    if (const auto* place = dyn_cast<llvm::DILocation>(&real))
      return makeLocation(*place);
    if (auto* tuple = dyn_cast<llvm::MDTuple>(&real))
      return makeTuple(*tuple);
    if (auto* change = dyn_cast<llvm::DILexicalBlockFile>(&real))
      return stub(change->getScope());
    // A subprogram retains its variables, so making a scope may come back for the same block,
    // variable or label. Both calls then get one uniqued node.
    if (const auto* block = dyn_cast<llvm::DILexicalBlock>(&real))
      return llvm::DILexicalBlock::get(context_, stub(block->getScope()), file_, numbers_.at(block),
                                       0);
    if (auto* subprogram = dyn_cast<llvm::DISubprogram>(&real))
      return makeSubprogram(*subprogram);

    if (const auto* variable = dyn_cast<llvm::DILocalVariable>(&real)) {
      const VariableShape shape = shapeOf(*variable);
      return llvm::DILocalVariable::get(
          context_, stub(variable->getScope()), "", file_, numbers_.at(variable),
          llvm::DIBasicType::get(context_, DW_TAG_base_type, "", shape.bits, 0, shape.encoding,
                                 llvm::DINode::FlagZero),
          shape.argument, llvm::DINode::FlagZero, 0, nullptr);
    }
    if (const auto* label = dyn_cast<llvm::DILabel>(&real))
      return llvm::DILabel::get(context_, stub(label->getScope()), "", file_, numbers_.at(label), 0,
                                false, std::nullopt);
    return &real;
  }

  llvm::DILocation* makeLocation(const llvm::DILocation& real) {
    const auto get = [&](auto... parts) {
      return real.isDistinct() ? llvm::DILocation::getDistinct(context_, parts...)
                               : llvm::DILocation::get(context_, parts...);
    };
    llvm::DILocalScope* scope = stub(real.getScope());
    return get(line(real.getFile(), real.getLine()), real.getColumn(), scope,
               stub(real.getInlinedAt()), real.isImplicitCode(), real.getAtomGroup(),
               real.getAtomRank());
  }

  /// The properties of a loop hold its locations. An empty node is a group of accesses, which other
  /// attachments name too.
  llvm::MDTuple* makeTuple(llvm::MDTuple& real) {
    if (real.getNumOperands() == 0)
      return &real;
    llvm::SmallVector<llvm::Metadata*> operands(real.operands());
    llvm::MDTuple* copy =
        real.isDistinct() ? llvm::MDTuple::getDistinct(context_, operands) : nullptr;
    if (copy != nullptr)
      stubs_[&real] = copy;
    for (llvm::Metadata*& operand : operands)
      operand = stub(operand);
    if (copy == nullptr)
      return llvm::MDTuple::get(context_, operands);
    for (const auto [index, operand] : llvm::enumerate(operands))
      copy->replaceOperandWith(index, operand);
    return copy;
  }

  llvm::DISubprogram* makeSubprogram(llvm::DISubprogram& real) {
    const SubprogramShape shape = shapeOf(real);
    auto* made = llvm::DISubprogram::getDistinct(
        context_, file_, "", "", file_, numbers_.at(&real), noSignature(context_),
        line(real.getFile(), real.getScopeLine()), nullptr, 0, 0,
        static_cast<llvm::DINode::DIFlags>(shape.flags),
        llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagOptimized, unit_, nullptr,
        nullptr, nullptr, nullptr, nullptr, "", shape.hasKeyInstructions);
    stubs_[&real] = made;
    llvm::SmallVector<llvm::Metadata*> retained;
    for (llvm::DINode* node : shape.retained)
      retained.push_back(stub(node));
    made->replaceRetainedNodes(llvm::MDTuple::get(context_, retained));
    return made;
  }

  llvm::LLVMContext& context_;
  llvm::DICompileUnit* unit_;
  FunctionId id_;
  llvm::DIFile* file_;
  llvm::DenseMap<std::pair<llvm::DIFile*, unsigned>, unsigned> lines_;
  llvm::DenseMap<const llvm::DINode*, unsigned> numbers_;
  llvm::DenseMap<uint64_t, uint64_t> cookies_;
  llvm::DenseMap<const llvm::Metadata*, llvm::Metadata*> stubs_;
};

} // namespace

SubprogramShape shapeOf(const llvm::DISubprogram& subprogram) {
  SubprogramShape shape{subprogram.getFlags() & llvm::DINode::FlagAllCallsDescribed,
                        subprogram.getKeyInstructionsEnabled()};
  for (llvm::DINode* node : subprogram.getRetainedNodes())
    if (llvm::isa<llvm::DILocalVariable, llvm::DILabel>(node))
      shape.retained.push_back(node);
  return shape;
}

VariableShape shapeOf(const llvm::DILocalVariable& variable) {
  VariableShape shape{variable.getSizeInBits().value_or(0), DW_ATE_unsigned, variable.getArg()};
  for (const llvm::DIType* type = variable.getType(); type != nullptr;) {
    const Tag tag = type->getTag();
    if (const auto* basic = dyn_cast<llvm::DIBasicType>(type); basic && tag == DW_TAG_base_type)
      shape.encoding = basic->getEncoding();
    if (const auto* composite = dyn_cast<llvm::DICompositeType>(type))
      type = tag == DW_TAG_enumeration_type ? composite->getBaseType() : nullptr;
    else if (llvm::is_contained(
                 {DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_atomic_type},
                 tag))
      type = cast<llvm::DIDerivedType>(type)->getBaseType();
    else
      break;
  }
  return shape;
}

std::optional<FunctionId> functionOfStubFile(StringRef name) {
  uint64_t number = 0;
  return name.getAsInteger(16, number) ? std::nullopt : std::optional(FunctionId{number});
}

uint32_t indexOfStubLine(FunctionId function, uint32_t line) {
  return line < lineBase(function) ? 0 : line - lineBase(function);
}

uint64_t realCookie(const SymbolTable& symbols, uint64_t stub) {
  const uint64_t index = (stub & cookieIndexMask) - 1;
  for (const Symbol& symbol : symbols.all())
    if (symbol.definition && index < symbol.definition->tables.cookies.size() &&
        (static_cast<uint64_t>(symbol.id()) ^ stub) <= cookieIndexMask)
      return symbol.definition->tables.cookies[index];
  return 0;
}

DebugStubs::DebugStubs(const llvm::Module& source) {
  if (source.debug_compile_units().empty())
    return;
  // Always with full debug info, since only then does each DIE have its declaration's line.
  llvm::Module scratch("", source.getContext());
  llvm::DIBuilder builder(scratch);
  unit_ = builder.createCompileUnit(llvm::DISourceLanguageName(DW_LANG_C11),
                                    builder.createFile("unit", ""), "", true, "", 0, "",
                                    llvm::DICompileUnit::FullDebug, 0, false, false,
                                    llvm::DICompileUnit::DebugNameTableKind::None);
  builder.finalize();
}

void DebugStubs::addCompileUnitTo(llvm::Module& module) const {
  if (unit_ != nullptr)
    module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(unit_);
}

void DebugStubs::replaceIn(llvm::Function& copy, const Symbol& symbol) const {
  Stubber stubber(copy.getContext(), unit_, symbol);
  const bool hasCookies = !symbol.definition->tables.cookies.empty();
  copy.setSubprogram(stubber.stub(cast<llvm::Function>(symbol.global)->getSubprogram()));
  for (llvm::Instruction& instruction : llvm::instructions(copy)) {
    instruction.setDebugLoc(stubber.stub(instruction.getDebugLoc().get()));
    if (instruction.hasMetadataOtherThanDebugLoc()) {
      if (llvm::isa<llvm::CallBase>(instruction))
        instruction.setMetadata(allocationKind, nullptr);
      if (llvm::MDNode* loop = instruction.getMetadata(llvm::LLVMContext::MD_loop); loop && unit_)
        instruction.setMetadata(llvm::LLVMContext::MD_loop, stubber.stub(loop));
      if (const llvm::MDNode* cookies = hasCookies ? instruction.getMetadata(cookieKind) : nullptr)
        instruction.setMetadata(cookieKind, stubber.stubCookies(*cookies));
    }
    for (llvm::DbgRecord& record : instruction.getDbgRecordRange()) {
      record.setDebugLoc(stubber.stub(record.getDebugLoc().get()));
      if (auto* label = dyn_cast<llvm::DbgLabelRecord>(&record))
        label->setLabel(stubber.stub(label->getLabel()));
      else if (auto* variable = dyn_cast<llvm::DbgVariableRecord>(&record))
        variable->setVariable(stubber.stub(variable->getVariable()));
    }
  }
}

void DebugStubs::describeCallees(llvm::Module& module) const {
  if (unit_ == nullptr)
    return;
  llvm::LLVMContext& context = module.getContext();
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() || function.isIntrinsic())
      continue;
    llvm::DIFile* file = fileOf(context, idOf(function.getName()));
    function.setSubprogram(llvm::DISubprogram::get(
        context, file, "", "", file, 1, noSignature(context), 0, nullptr, 0, 0,
        llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagOptimized, nullptr));
  }
}

} // namespace cairn::fragments
