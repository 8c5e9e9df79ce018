#include "tune/part.h"

#include "ir/assembly.h"
#include "tune/marks.h"
#include "tune/session.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <set>

namespace cairn::tune {
namespace {

using namespace llvm;

/// Their order among the constructors of other files depends on the place of the object.
bool listsOwnConstructors(const Module& module) {
  return any_of(module.globals(), [](const GlobalVariable& variable) {
    const StringRef kind = variable.getSection().drop_while([](char each) { return each == '.'; });
    return is_contained({"preinit_array", "init_array", "fini_array"}, kind.split('.').first);
  });
}

/// Clang stores each argument in a variable, whole or field by field, and annotates that.
void markAskedParameters(Function& function) {
  SmallPtrSet<const Value*, 4> asked;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (StringRef text; call != nullptr && call->getIntrinsicID() == Intrinsic::var_annotation &&
                        getConstantStringInfo(call->getArgOperand(1), text) && text == askedMark) {
      asked.insert(getUnderlyingObject(call->getArgOperand(0)));
      instruction.eraseFromParent();
    }
  }
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store == nullptr || !asked.contains(getUnderlyingObject(store->getPointerOperand())))
      continue;
    Value* value = store->getValueOperand();
    if (auto* widened = dyn_cast<CastInst>(value))
      value = widened->getOperand(0);
    if (auto* parameter = dyn_cast<Argument>(value))
      parameter->addAttr(Attribute::get(function.getContext(), askedMark));
  }
}

void addAssemblyWords(const Function& function, std::set<std::string>& words) {
  for (const Instruction& instruction : instructions(function))
    for (const StringRef word : ir::wordsOf(ir::assemblyOf(instruction).value_or("")))
      words.insert(word.str());
}

/// Leaves the function's name to an alias, for the other files.
void bindOwnUses(Function& function) {
  if (!function.isStrongDefinitionForLinker() || function.hasLocalLinkage())
    return;
  GlobalAlias& alias = *GlobalAlias::create("", &function);
  alias.takeName(&function);
  alias.setVisibility(function.getVisibility());
  function.setName(alias.getName() + ".unwrapped");
  function.setLinkage(GlobalValue::InternalLinkage);
  // Or `globalopt` would give the name back.
  appendToCompilerUsed(*function.getParent(), {&function});
}

/// The module's flag would spread to all files, and to their inline functions.
void markInterposable(Module& module) {
  if (!module.getSemanticInterposition())
    return;
  for (Function& function : module)
    if (!function.isDeclaration())
      function.addFnAttr(interposableMark);
  module.setModuleFlag(Module::Error, "SemanticInterposition", 0U);
}

/// Moves the list `name` to `stub`, with `append`.
void moveList(Module& module, StringRef name, Module& stub, size_t number,
              function_ref<void(Module&, Function*, int, Constant*)> append) {
  GlobalVariable* list = module.getNamedGlobal(name);
  if (list == nullptr)
    return;
  for (const Use& entry : list->getInitializer()->operands()) {
    const auto& fields = *cast<Constant>(entry);
    auto* function =
        dyn_cast<Function>(fields.getAggregateElement(1)->stripPointerCastsAndAliases());
    if (function == nullptr)
      continue;
    if (function->hasLocalLinkage()) {
      // In a group it initializes an inline variable, behind a guard. So every file's copy may run.
      function->setComdat(nullptr);
      function->setName(function->getName() + ".file" + Twine(number));
      function->setLinkage(GlobalValue::ExternalLinkage);
      function->setVisibility(GlobalValue::HiddenVisibility);
    }
    FunctionCallee declared =
        stub.getOrInsertFunction(function->getName(), function->getFunctionType());
    const auto priority = cast<ConstantInt>(fields.getAggregateElement(0U))->getSExtValue();
    append(stub, cast<Function>(declared.getCallee()), static_cast<int>(priority), nullptr);
  }
  list->eraseFromParent();
}

} // namespace

Expected<std::optional<ReadyPart>> readyPart(StringRef bitcode, size_t number,
                                             ArrayRef<std::string> wrapped) {
  CAIRN_ASSIGN(const Session session, Session::read(bitcode));
  Module& module = session.module();
  if (ir::hasTopLevelAssembly(module) || listsOwnConstructors(module))
    return std::nullopt;
  for (const std::string& symbol : wrapped)
    if (Function* function = module.getFunction(symbol))
      bindOwnUses(*function);
  std::set<std::string> words;
  for (Function& function : module) {
    if (function.isDeclarationForLinker())
      continue;
    markAskedParameters(function);
    addAssemblyWords(function, words);
    if (!function.hasLinkOnceODRLinkage() && !function.hasWeakODRLinkage())
      function.addFnAttr(fileMark, utostr(number));
  }
  ReadyPart part{.assemblyWords = {words.begin(), words.end()}};
  for (const std::string& word : words) {
    if (GlobalValue* value = module.getNamedValue(word); value && value->hasLocalLinkage()) {
      appendToCompilerUsed(module, {value});
      part.namedStatics.push_back(word);
    }
  }
  // The start of clang's pipeline. `globalopt` runs constructors where it can, which is sound only
  // while it sees one file: it takes no heed of the order between files.
  CAIRN_TRY(session.run("inferattrs,coro-early,function(ee-instrument,lower-expect,simplifycfg,"
                        "sroa,early-cse),globalopt"));
  markInterposable(module);

  Module stub("stub", module.getContext());
  stub.setTargetTriple(module.getTargetTriple());
  stub.setDataLayout(module.getDataLayout());
  // A program is protected by -fcf-protection only if each of its objects says so.
  for (const StringRef flag : {"cf-protection-branch", "cf-protection-return"})
    if (Metadata* value = module.getModuleFlag(flag))
      stub.addModuleFlag(Module::Min, flag, value);
  moveList(module, "llvm.global_ctors", stub, number, appendToGlobalCtors);
  moveList(module, "llvm.global_dtors", stub, number, appendToGlobalDtors);
  part.bitcode = session.bitcode();
  for (const GlobalValue& value : module.global_values())
    part.symbols.push_back(xxh3_64bits(value.getName()));
  if (!stub.empty()) {
    CAIRN_ASSIGN(part.stub, session.compile(stub));
  }
  return part;
}

Expected<std::string> compileAlone(StringRef bitcode) {
  CAIRN_ASSIGN(const Session session, Session::read(bitcode));
  CAIRN_TRY(session.run("default<O2>"));
  return session.compile(session.module());
}

} // namespace cairn::tune
