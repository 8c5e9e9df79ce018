#include "jit/unit.h"

#include "jit/callees.h"
#include "jit/heat.h"
#include "jit/naming.h"
#include "runtime/board.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace cairn::jit {
namespace {

constexpr uint64_t largestConstant = 4096;

class Cutter final : llvm::ValueMaterializer {
public:
  explicit Cutter(const PreparedModule& prepared) : prepared_(prepared) {
    const llvm::Module& source = *prepared.ir.module;
    unit_.setTargetTriple(source.getTargetTriple());
    unit_.setDataLayout(source.getDataLayout());
    if (const llvm::NamedMDNode* flags = source.getModuleFlagsMetadata())
      for (llvm::MDNode* flag : const_cast<llvm::NamedMDNode*>(flags)->operands())
        unit_.getOrInsertModuleFlagsMetadata()->addOperand(flag);
    // These lists describe the whole file.
    for (const llvm::DICompileUnit* file : source.debug_compile_units())
      for (const llvm::Metadata* list :
           {file->getRawEnumTypes(), file->getRawRetainedTypes(), file->getRawGlobalVariables(),
            file->getRawImportedEntities(), file->getRawMacros()})
        if (list != nullptr && llvm::cast<llvm::MDNode>(list)->getNumOperands() != 0)
          copies_.MD()[list].reset(nullptr);
  }

  llvm::Module& unit() { return unit_; }
  std::unique_ptr<llvm::Module> take() { return std::move(owned_); }
  llvm::Constant& copyOf(const llvm::Constant& original) {
    return *llvm::MapValue(&original, copies_, llvm::RF_None, nullptr, this);
  }

  /// The function's own name still stands for its stub.
  llvm::Function& addBody(const llvm::Function& function) {
    auto* body = llvm::Function::Create(function.getFunctionType(), llvm::Function::ExternalLinkage,
                                        function.getName() + bodySuffix, unit_);
    fill(*body, function);
    body->setLinkage(llvm::Function::InternalLinkage);
    return *body;
  }

  void addCallee(const llvm::Function& callee) {
    auto& copy = llvm::cast<llvm::Function>(copyOf(callee));
    fill(copy, callee);
    copy.setLinkage(llvm::Function::AvailableExternallyLinkage);
    copy.setDSOLocal(!callee.isDeclarationForLinker() || !copy.hasDefaultVisibility());
  }

  /// Gives label tables their contents, and if `showsConstants` small constants too.
  void fillVariables(bool showsConstants) {
    while (!variables_.empty()) {
      const llvm::GlobalVariable& original = *variables_.pop_back_val();
      const bool isTable = prepared_.isLabelTable(original);
      if (!isTable && !(showsConstants && isSmallConstant(original)))
        continue;
      auto& copy = llvm::cast<llvm::GlobalVariable>(copyOf(original));
      copy.setInitializer(&copyOf(*original.getInitializer()));
      copy.setConstant(true);
      copy.setLinkage(isTable ? llvm::GlobalValue::PrivateLinkage
                              : llvm::GlobalValue::AvailableExternallyLinkage);
    }
  }

private:
  bool isSmallConstant(const llvm::GlobalVariable& variable) const {
    return variable.isConstant() && variable.hasDefinitiveInitializer() &&
           unit_.getDataLayout().getTypeAllocSize(variable.getValueType()) <= largestConstant &&
           !holdsLabel(*variable.getInitializer());
  }

  static bool holdsLabel(const llvm::Constant& constant) {
    return llvm::isa<llvm::BlockAddress>(constant) ||
           (!llvm::isa<llvm::GlobalValue>(constant) &&
            llvm::any_of(constant.operands(), [](const llvm::Use& part) {
              return holdsLabel(*llvm::cast<llvm::Constant>(part));
            }));
  }

  void fill(llvm::Function& copy, const llvm::Function& original) {
    for (const auto& [from, to] : llvm::zip_equal(original.args(), copy.args()))
      copies_[&from] = &to;
    llvm::SmallVector<llvm::ReturnInst*> returns;
    llvm::CloneFunctionInto(&copy, &original, copies_,
                            llvm::CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                            nullptr, this);
  }

  llvm::Value* materialize(llvm::Value* value) override {
    const auto* original = llvm::dyn_cast<llvm::GlobalValue>(value);
    if (original == nullptr)
      return nullptr;
    llvm::GlobalValue& copy = declare(*original);
    if (original->hasExternalWeakLinkage())
      copy.setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
    copy.setUnnamedAddr(original->getUnnamedAddr());
    // A library is too far from the board to be reached but through a table.
    copy.setDSOLocal(!original->isDeclarationForLinker());
    copy.setVisibility(original->getVisibility());
    return &copy;
  }

  llvm::GlobalValue& declare(const llvm::GlobalValue& original) {
    constexpr auto external = llvm::GlobalValue::ExternalLinkage;
    if (auto* type = llvm::dyn_cast<llvm::FunctionType>(original.getValueType())) {
      auto* copy = llvm::Function::Create(type, external, original.getName(), unit_);
      if (const auto* function = llvm::dyn_cast<llvm::Function>(&original)) {
        copy->setAttributes(function->getAttributes());
        copy->setCallingConv(function->getCallingConv());
      }
      return *copy;
    }
    auto* copy =
        new llvm::GlobalVariable(unit_, original.getValueType(), false, external, nullptr,
                                 original.getName(), nullptr, original.getThreadLocalMode());
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&original)) {
      copy->setConstant(variable->isConstant());
      copy->setAlignment(variable->getAlign());
      variables_.push_back(variable);
    }
    return *copy;
  }

  const PreparedModule& prepared_;
  std::unique_ptr<llvm::Module> owned_ = std::make_unique<llvm::Module>("", *prepared_.ir.context);
  llvm::Module& unit_ = *owned_;
  llvm::ValueToValueMapTy copies_;
  llvm::SmallVector<const llvm::GlobalVariable*> variables_; ///< Declared, and not looked at yet.
};

/// Tells the resident of the body, for when the image has it.
void enlist(llvm::Function& body, llvm::Constant& stub) {
  llvm::Constant* pair = llvm::ConstantStruct::getAnon({&stub, &body});
  auto* entry = new llvm::GlobalVariable(*body.getParent(), pair->getType(), true,
                                         llvm::GlobalValue::PrivateLinkage, pair, "cairn.body");
  entry->setSection(runtime::bodySection);
  entry->setAlignment(llvm::Align(alignof(runtime::BakedBody)));
  llvm::appendToCompilerUsed(*body.getParent(), entry);
}

void allowOptimization(llvm::Module& unit) {
  for (llvm::Function& function : unit) {
    if (!function.hasOptNone())
      continue;
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.removeFnAttr("frame-pointer");
    // Backtraces keep every caller, and endless recursion still ends.
    function.addFnAttr("disable-tail-calls", "true");
  }
}

} // namespace

std::unique_ptr<llvm::Module> cutBody(const PreparedModule& prepared,
                                      const llvm::Function& function, Level level,
                                      bool isPromoted) {
  Cutter cutter(prepared);
  llvm::Function& body = cutter.addBody(function);
  llvm::Constant& stub = cutter.copyOf(function);
  if (level == Level::Tiered)
    countHeat(body, stub);
  if (isOptimized(level)) {
    if (!function.isInterposable() && !prepared.isWatched)
      stub.replaceUsesWithIf(&body, [&](const llvm::Use& use) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
        return call != nullptr && call->isCallee(&use);
      });
    for (const llvm::Function* callee : chooseCallees(prepared, function, isPromoted))
      cutter.addCallee(*callee);
  }
  cutter.fillVariables(isOptimized(level));
  if (isPromoted)
    allowOptimization(cutter.unit());
  enlist(body, stub);
  return cutter.take();
}

std::unique_ptr<llvm::Module> cutVariable(const PreparedModule& prepared,
                                          const llvm::GlobalVariable& variable) {
  Cutter cutter(prepared);
  auto& copy = llvm::cast<llvm::GlobalVariable>(cutter.copyOf(variable));
  copy.setInitializer(&cutter.copyOf(*variable.getInitializer()));
  return cutter.take();
}

std::string bitcodeOf(const llvm::Module& unit) {
  llvm::SmallVector<char, 0> buffer;
  llvm::BitcodeWriter writer(buffer);
  writer.writeModule(unit);
  writer.writeStrtab();
  return {buffer.begin(), buffer.end()};
}

Digest digestOfCode(const PreparedModule& prepared, const llvm::Function& function) {
  Cutter cutter(prepared);
  cutter.addBody(function);
  // Lines that have moved are worth a link, but not a restart.
  if (prepared.isWatched)
    llvm::StripDebugInfo(cutter.unit());
  return Digest::of(bitcodeOf(cutter.unit()));
}

} // namespace cairn::jit
