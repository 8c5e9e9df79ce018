// Follows cc1_main and ExecuteCompilerInvocation, which are part of the clang executable or make
// their own action. Nothing is freed, since the process ends.
#include "frontend/compiler_proper.h"

#include "frontend/module_cache.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/CodeGen/ObjectFilePCHContainerWriter.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ObjectFilePCHContainerReader.h>
#include <llvm/Support/CommandLine.h>

namespace cairn {
namespace {

template <class Action> class ObservedAction : public Action {
public:
  explicit ObservedAction(CompileObserver& observer) : observer_(observer) {}

protected:
  void ExecuteAction() override {
    observer_.parsing(this->getCompilerInstance());
    Action::ExecuteAction();
    observer_.ended(this->getCompilerInstance());
  }

  CompileObserver& observer() { return observer_; }

private:
  CompileObserver& observer_;
};

template <class Action> class ObservedCodeAction : public ObservedAction<Action> {
public:
  using ObservedAction<Action>::ObservedAction;

private:
  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    this->observer().opened(compiler, *this);
    compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
        [this, &compiler](llvm::PassBuilder& passes) {
          this->observer().generated(compiler, passes, *this->getCodeGenerator()->GetModule());
        });
    return Action::BeginSourceFileAction(compiler);
  }
};

clang::FrontendAction* makeAction(clang::frontend::ActionKind kind, CompileObserver& observer) {
  switch (kind) {
  case clang::frontend::EmitObj:
    return new ObservedCodeAction<clang::EmitObjAction>(observer);
  case clang::frontend::EmitAssembly:
    return new ObservedCodeAction<clang::EmitAssemblyAction>(observer);
  case clang::frontend::EmitBC:
    return new ObservedCodeAction<clang::EmitBCAction>(observer);
  case clang::frontend::EmitLLVM:
    return new ObservedCodeAction<clang::EmitLLVMAction>(observer);
  case clang::frontend::GeneratePCH:
    return new ObservedAction<clang::GeneratePCHAction>(observer);
  case clang::frontend::GenerateModule:
    return new ObservedAction<clang::GenerateModuleFromModuleMapAction>(observer);
  case clang::frontend::GenerateModuleInterface:
    return new ObservedAction<clang::GenerateModuleInterfaceAction>(observer);
  case clang::frontend::GenerateReducedModuleInterface:
    return new ObservedAction<clang::GenerateReducedModuleInterfaceAction>(observer);
  case clang::frontend::GenerateHeaderUnit:
    return new ObservedAction<clang::GenerateHeaderUnitAction>(observer);
  default:
    return nullptr;
  }
}

/// The launcher has seen the command line, but not what configuration files add to it.
std::optional<Bypass> findBypass(clang::CompilerInstance& compiler) {
  const clang::FrontendOptions& frontend = compiler.getFrontendOpts();
  const clang::HeaderSearchOptions& search = compiler.getHeaderSearchOpts();
  if (!frontend.Plugins.empty() || !frontend.AddPluginActions.empty() ||
      !compiler.getCodeGenOpts().PassPlugins.empty())
    return Bypass{BypassReason::Plugin};
  if (!frontend.TimeTracePath.empty() || compiler.getCodeGenOpts().TimePasses ||
      frontend.ShowStats || !frontend.StatsFile.empty() || search.Verbose)
    return Bypass{BypassReason::UnsupportedFlag, "a report on the compile itself"};
  return std::nullopt;
}

/// Whether ExecuteCompilerInvocation would do more than run the action.
bool isOrdinary(clang::CompilerInstance& compiler) {
  const clang::FrontendOptions& frontend = compiler.getFrontendOpts();
  if (frontend.Inputs.size() != 1)
    return false;
  const clang::InputKind kind = frontend.Inputs.front().getKind();
  return (kind.getLanguage() == clang::Language::C || kind.getLanguage() == clang::Language::CXX ||
          kind.getFormat() == clang::InputKind::Precompiled) &&
         (!compiler.getHeaderSearchOpts().ResourceDir.empty() ||
          !compiler.getHeaderSearchOpts().UseBuiltinIncludes) &&
         compiler.getPreprocessorOpts().ChainedIncludes.empty() &&
         !compiler.getLangOpts().ModulesSearchAll && frontend.ModuleFileExtensions.empty() &&
         !frontend.ShowHelp && !frontend.ShowVersion && !frontend.PrintSupportedCPUs &&
         !frontend.PrintSupportedExtensions && !frontend.PrintEnabledExtensions &&
         !frontend.FixAndRecompile && !frontend.EmitSymbolGraph && !frontend.UseClangIRPipeline &&
         frontend.ASTMergeFiles.empty() && frontend.CodeCompletionAt.FileName.empty() &&
         compiler.getHeaderSearchOpts().VFSOverlayFiles.empty() &&
         compiler.getFileSystemOpts().WorkingDir.empty() &&
         compiler.getPreprocessorOpts().RemappedFiles.empty();
}

/// The module cache on disk is left alone, its index and its locks included.
clang::CompilerInstance& makeCompiler(std::shared_ptr<clang::CompilerInvocation> invocation,
                                      CompileHost& host, CompileObserver& observer) {
  auto containers = std::make_shared<clang::PCHContainerOperations>();
  containers->registerWriter(std::make_unique<clang::ObjectFilePCHContainerWriter>());
  containers->registerReader(std::make_unique<clang::ObjectFilePCHContainerReader>());
  auto& compiler = *new clang::CompilerInstance(std::move(invocation), std::move(containers),
                                                makeModuleCache([&](StringRef path) {
                                                  if (!observer.provideModule(path))
                                                    host.finish(Declined{});
                                                }));
  compiler.setBuildingModule(false); // The constructor infers that from being given a cache.
  clang::FrontendOptions& options = compiler.getFrontendOpts();
  options.UseGlobalModuleIndex = options.GenerateGlobalModuleIndex = false;
  options.BuildingImplicitModuleUsesLock = true;
  return compiler;
}

void parseLlvmOptions(clang::CompilerInstance& compiler) {
  std::vector<const char*> words{"clang (LLVM option parsing)"};
  for (const std::string& option : compiler.getFrontendOpts().LLVMArgs)
    words.push_back(option.c_str());
  if (words.size() > 1)
    llvm::cl::ParseCommandLineOptions(static_cast<int>(words.size()), words.data(), "", nullptr,
                                      &compiler.getVirtualFileSystem());
}

} // namespace

int runCompilerProper(ArrayRef<std::string> arguments, llvm::vfs::FileSystem& files,
                      Surroundings& surroundings, CompileHost& host, CompileObserver& observer) {
  std::vector<const char*> words;
  for (const std::string& argument : arguments.drop_front())
    words.push_back(argument.c_str());
  clang::DiagnosticOptions earlyOptions;
  auto* early = new clang::TextDiagnosticBuffer;
  clang::DiagnosticsEngine earlyEngine(clang::DiagnosticIDs::create(), earlyOptions, early);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, words, earlyEngine,
                                                 arguments.front().c_str()))
    host.finish(Declined{});

  clang::CompilerInstance& compiler = makeCompiler(std::move(invocation), host, observer);
  if (const auto bypass = findBypass(compiler))
    host.finish(*bypass);
  clang::FrontendAction* action = makeAction(compiler.getFrontendOpts().ProgramAction, observer);
  if (action == nullptr || !isOrdinary(compiler))
    host.finish(Declined{});

  compiler.createVirtualFileSystem(&files, early);
  compiler.setOutputManager(surroundings.makeOutputBackend());
  compiler.createDiagnostics();
  llvm::install_fatal_error_handler(
      [](void* target, const char*, bool) {
        static_cast<CompileHost*>(target)->finish(Declined{});
      },
      &host);
  early->FlushDiagnostics(compiler.getDiagnostics());
  parseLlvmOptions(compiler);
  observer.configured(compiler);
  return compiler.ExecuteAction(*action) ? 0 : 1;
}

} // namespace cairn
