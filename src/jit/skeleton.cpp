#include "jit/skeleton.h"

#include "jit/naming.h"
#include "jit/stubs.h"
#include "runtime/board.h"

#include <llvm/IR/Constants.h>
#include <llvm/Support/Endian.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace cairn::jit {
namespace {

/// The code generator calls these unasked. Other such names cost a question to the program.
constexpr auto commonCalls = std::to_array<StringRef>(
    {"memcpy", "memmove", "memset", "memcmp", "bcmp", "__stack_chk_fail", "_Unwind_Resume"});

/// Constants that nothing uses linger in a context.
bool isUsed(const llvm::GlobalValue& global) {
  global.removeDeadConstantUsers();
  return !global.use_empty();
}

/// Stubs are written as assembly, since even an empty function goes through every pass.
class StubWriter {
public:
  explicit StubWriter(const llvm::Module& module)
      : code_(stubCode(module.getTargetTriple().getArch())) {}

  void markOwner(StringRef tag) {
    enter(nullptr);
    out_ << ownerPrefix << tag << ":\n.zero " << code_.size() << "\n";
  }

  void addStub(const llvm::Function& function, ArrayRef<const llvm::GlobalAlias*> aliases) {
    enter(function.getComdat());
    for (const llvm::GlobalAlias* alias : aliases)
      label(*alias);
    label(function);
    // Only the function's own name has a size.
    out_ << ".size " << quoted(function.getName()) << "," << code_.size() << "\n";
    for (size_t at = 0; at < code_.size(); at += sizeof(uint64_t))
      out_ << ".quad " << llvm::support::endian::read64le(code_.data() + at) << "\n";
  }

  std::string finish() { return text_ + ".text\n"; }

private:
  static std::string quoted(StringRef name) {
    std::string text = "\"";
    for (const char letter : llvm::GlobalValue::dropLLVMManglingEscape(name))
      text.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
    return text + "\"";
  }

  void enter(const llvm::Comdat* group) {
    out_ << ".section " << runtime::stubSection;
    if (group == nullptr)
      out_ << ",\"ax\",%progbits\n";
    else
      out_ << ",\"axG\",%progbits," << quoted(group->getName()) << ",comdat\n";
    out_ << ".balign " << stubAlignment << "\n";
  }

  void label(const llvm::GlobalValue& global) {
    const std::string name = quoted(global.getName());
    out_ << (global.isWeakForLinker() ? ".weak " : ".globl ") << name << "\n";
    if (!global.hasDefaultVisibility())
      out_ << (global.hasHiddenVisibility() ? ".hidden " : ".protected ") << name << "\n";
    out_ << ".type " << name << ",%function\n" << name << ":\n";
  }

  std::string code_;
  std::string text_;
  llvm::raw_string_ostream out_{text_};
};

std::string stubsOf(const PreparedModule& prepared) {
  const llvm::Module& module = *prepared.ir.module;
  llvm::DenseMap<const llvm::GlobalObject*, llvm::SmallVector<const llvm::GlobalAlias*>> aliases;
  for (const llvm::GlobalAlias& alias : module.aliases())
    aliases[alias.getAliaseeObject()].push_back(&alias);
  StubWriter writer(module);
  writer.markOwner(prepared.tag);
  for (const llvm::Function& function : module)
    if (prepared.isLazy(function))
      writer.addStub(function, aliases.lookup(&function));
  return writer.finish();
}

/// An ifunc in the table makes the linker give it one address, and put that in the symbol table.
void addImportTable(llvm::Module& skeleton, const PreparedModule& prepared,
                    llvm::ValueToValueMapTy& copies) {
  llvm::LLVMContext& context = skeleton.getContext();
  std::vector<llvm::Constant*> entries;
  for (const llvm::GlobalValue& global : prepared.ir.module->global_values())
    if ((isImport(prepared, global) && !global.isThreadLocal()) ||
        llvm::isa<llvm::GlobalIFunc>(global))
      entries.push_back(llvm::cast<llvm::Constant>(copies[&global]));
  for (const StringRef name : commonCalls)
    entries.push_back(llvm::cast<llvm::Constant>(
        skeleton.getOrInsertFunction(name, llvm::Type::getVoidTy(context)).getCallee()));
  auto* type = llvm::ArrayType::get(llvm::PointerType::getUnqual(context), entries.size());
  auto* table = new llvm::GlobalVariable(skeleton, type, false, llvm::GlobalValue::PrivateLinkage,
                                         llvm::ConstantArray::get(type, entries), "cairn.imports");
  table->setSection(runtime::importSection);
  table->setAlignment(llvm::Align(sizeof(uint64_t)));
  llvm::appendToCompilerUsed(skeleton, table);
}

} // namespace

bool isImport(const PreparedModule& prepared, const llvm::GlobalValue& global) {
  // Calls to such a function are meant to be optimised away.
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  return global.isDeclarationForLinker() &&
         (isUsed(global) || prepared.implied.contains(&global)) && !isDirective(global) &&
         (!function || !function->hasFnAttribute("dontcall-error"));
}

std::unique_ptr<llvm::Module> makeSkeleton(const PreparedModule& prepared) {
  const llvm::Module& source = *prepared.ir.module;
  llvm::ValueToValueMapTy copies;
  auto skeleton = llvm::CloneModule(source, copies, [&](const llvm::GlobalValue* global) {
    const llvm::GlobalObject* object = global->getAliaseeObject();
    return !global->hasAvailableExternallyLinkage() && !prepared.isLabelTable(*global) &&
           (object == nullptr || llvm::isa<llvm::GlobalIFunc>(global) || !prepared.isLazy(*object));
  });
  for (llvm::GlobalObject& global : skeleton->global_objects()) {
    if (global.isDeclaration())
      global.setComdat(nullptr);
    // Bodies use them, and the optimiser cannot see that.
    else if (global.hasLinkOnceLinkage())
      global.setLinkage(llvm::GlobalValue::getWeakLinkage(global.hasLinkOnceODRLinkage()));
  }
  addImportTable(*skeleton, prepared, copies);
  skeleton->appendModuleInlineAsm(stubsOf(prepared));
  return skeleton;
}

} // namespace cairn::jit
