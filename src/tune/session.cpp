#include "tune/session.h"

#include "ir/code_generator.h"
#include "ir/error_collector.h"
#include "ir/passes.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Instrumentation/PGOInstrumentation.h>

namespace cairn::tune {
namespace {

using namespace llvm;

/// Each function names its own processor and features.
Expected<std::unique_ptr<TargetMachine>> makeMachine(const Module& module) {
  [[maybe_unused]] static const bool initialized = [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
    return true;
  }();
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (target == nullptr)
    return makeError("cannot compile for " + module.getTargetTriple().str());
  TargetOptions options;
  options.UseInitArray = true;
  options.FunctionSections = true;
  options.DataSections = true;
  options.EmitAddrsig = true;
  options.EmitCallSiteInfo = true;
  options.DebuggerTuning = DebuggerKind::GDB;
  options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::EnableDwarfDirectory;
  const Reloc::Model model = module.getPICLevel() == PICLevel::NotPIC ? Reloc::Static : Reloc::PIC_;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      module.getTargetTriple(), "", "", options, model, module.getCodeModel()));
}

class CodePasses : public legacy::PassManager {
public:
  explicit CodePasses(Pass* splitter) : splitter_(splitter) {}

  void add(Pass* pass) override {
    const PassInfo* info = Pass::lookupPassInfo(pass->getPassID());
    if (info != nullptr && info->getPassArgument() == "machine-function-splitter")
      delete std::exchange(pass, splitter_);
    legacy::PassManager::add(pass);
  }

private:
  Pass* splitter_;
};

} // namespace

struct Session::State {
  LLVMContext context;
  ir::ErrorCollector errors{context}; ///< The build has shown the warnings already.
  std::unique_ptr<Module> module;
  std::unique_ptr<TargetMachine> machine;
  IntrusiveRefCntPtr<vfs::InMemoryFileSystem> files =
      makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  std::optional<PassBuilder> builder;
  ir::Analyses analyses;
};

Session::Session(std::unique_ptr<State> state) : state_(std::move(state)) {}
Session::Session(Session&&) noexcept = default;
Session::~Session() = default;

Expected<Session> Session::read(StringRef bitcode, StringRef profile) {
  auto state = std::make_unique<State>();
  state->context.setDiscardValueNames(true);
  CAIRN_ASSIGN(state->module, parseBitcodeFile({bitcode, "tuned"}, state->context));
  CAIRN_ASSIGN(state->machine, makeMachine(*state->module));
  state->files->addFile(profilePath, 0, MemoryBuffer::getMemBufferCopy(profile));

  PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  tuning.CallGraphProfile = false;
  state->analyses.takeFrom(
      state->builder.emplace(state->machine.get(), tuning, std::nullopt, nullptr, state->files));
  return Session(std::move(state));
}

Module& Session::module() const { return *state_->module; }
PassBuilder& Session::builder() const { return *state_->builder; }
FunctionAnalysisManager& Session::analyses() const { return state_->analyses.functions; }

void Session::run(ModulePassManager passes) const {
  state_->analyses.run(std::move(passes), module());
}

Error Session::run(StringRef passes) const {
  ModulePassManager parsed;
  CAIRN_TRY(builder().parsePassPipeline(parsed, passes));
  run(std::move(parsed));
  return Error::success();
}

void Session::readProfile() const {
  ModulePassManager passes;
  passes.addPass(PGOInstrumentationUse(profilePath.str(), "", /*IsCS=*/false, state_->files));
  run(std::move(passes));
}

std::string Session::bitcode() const {
  std::string bytes;
  raw_string_ostream out(bytes);
  WriteBitcodeToFile(module(), out);
  return bytes;
}

Expected<std::string> Session::compile(Module& module, Pass* splitter) const {
  TargetMachine& machine = *state_->machine;
  machine.Options.EnableMachineFunctionSplitter = splitter != nullptr;
  SmallString<0> object;
  raw_svector_ostream out(object);
  CodePasses passes(splitter);
  CAIRN_TRY(
      ir::addCodeGenerator(passes, machine, TargetLibraryInfoImpl(machine.getTargetTriple()), out));
  passes.run(module);
  if (Error error = state_->errors.check())
    return makeError("the program does not compile as a whole:\n" + toString(std::move(error)));
  return std::string(object);
}

} // namespace cairn::tune
