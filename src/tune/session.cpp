#include "tune/session.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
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

/// The build has shown the warnings already.
struct ErrorCollector : DiagnosticHandler {
  explicit ErrorCollector(std::string& errors) : errors(errors) {}

  bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
    raw_string_ostream out(errors);
    if (DiagnosticPrinterRawOStream printer(out); diagnostic.getSeverity() == DS_Error)
      diagnostic.print(printer << "\n");
    return true;
  }

  std::string& errors;
};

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
  void forget() {
    loops.clear();
    functions.clear();
    groups.clear();
    modules.clear();
  }

  std::string errors;
  LLVMContext context;
  std::unique_ptr<Module> module;
  std::unique_ptr<TargetMachine> machine;
  IntrusiveRefCntPtr<vfs::InMemoryFileSystem> files =
      makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  std::optional<PassBuilder> builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager groups;
  ModuleAnalysisManager modules;
};

Session::Session(std::unique_ptr<State> state) : state_(std::move(state)) {}
Session::Session(Session&&) noexcept = default;
Session::~Session() = default;

Expected<Session> Session::read(StringRef bitcode, StringRef profile) {
  auto state = std::make_unique<State>();
  state->context.setDiscardValueNames(true);
  state->context.setDiagnosticHandler(std::make_unique<ErrorCollector>(state->errors));
  CAIRN_ASSIGN(state->module, parseBitcodeFile({bitcode, "tuned"}, state->context));
  CAIRN_ASSIGN(state->machine, makeMachine(*state->module));
  state->files->addFile(profilePath, 0, MemoryBuffer::getMemBufferCopy(profile));

  PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  tuning.CallGraphProfile = false;
  PassBuilder& builder = state->builder.emplace(state->machine.get(), tuning);
  builder.registerModuleAnalyses(state->modules);
  builder.registerCGSCCAnalyses(state->groups);
  builder.registerFunctionAnalyses(state->functions);
  builder.registerLoopAnalyses(state->loops);
  builder.crossRegisterProxies(state->loops, state->functions, state->groups, state->modules);
  return Session(std::move(state));
}

Module& Session::module() const { return *state_->module; }
PassBuilder& Session::builder() const { return *state_->builder; }
FunctionAnalysisManager& Session::analyses() const { return state_->functions; }

void Session::run(ModulePassManager passes) const {
  state_->forget();
  passes.run(module(), state_->modules);
  state_->forget();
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
  TargetOptions& options = machine.Options;
  options.EnableMachineFunctionSplitter = splitter != nullptr;
  SmallString<0> object;
  raw_svector_ostream out(object);
  CodePasses passes(splitter);
  passes.add(createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  passes.add(new RuntimeLibraryInfoWrapper(machine.getTargetTriple(), options.ExceptionModel,
                                           options.FloatABIType, options.EABIVersion,
                                           options.MCOptions.ABIName, options.VecLib));
  if (machine.addPassesToEmitFile(passes, out, nullptr, CodeGenFileType::ObjectFile))
    return makeError("the target cannot write objects");
  passes.run(module);
  if (!state_->errors.empty())
    return makeError("the program does not compile as a whole:" + state_->errors);
  return std::string(object);
}

void setOption(StringRef name, StringRef value) {
  if (cl::Option* option = cl::getRegisteredOptions().lookup(name))
    option->addOccurrence(0, name, value);
}

} // namespace cairn::tune
