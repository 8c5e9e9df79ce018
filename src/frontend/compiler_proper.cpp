// Follows cc1_main and ExecuteCompilerInvocation, which are part of the clang executable or make
// their own action. Nothing is freed, since the process ends.
#include "frontend/compiler_proper.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/CommandLine.h>

namespace cairn {
namespace {

template <class Action> class ObservedAction : public Action {
public:
  explicit ObservedAction(CompileObserver& observer) : observer_(observer) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        StringRef file) override {
    observer_.opened(compiler, *this);
    compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
        [this, &compiler](llvm::PassBuilder&) {
          observer_.generated(compiler, *this->getCodeGenerator()->GetModule());
        });
    return Action::CreateASTConsumer(compiler, file);
  }

  void ExecuteAction() override {
    observer_.parsing(this->getCompilerInstance());
    Action::ExecuteAction();
    observer_.ended(this->getCompilerInstance());
  }

  CompileObserver& observer_;
};

clang::FrontendAction* makeAction(clang::frontend::ActionKind kind, CompileObserver& observer) {
  switch (kind) {
  case clang::frontend::EmitObj:
    return new ObservedAction<clang::EmitObjAction>(observer);
  case clang::frontend::EmitAssembly:
    return new ObservedAction<clang::EmitAssemblyAction>(observer);
  case clang::frontend::EmitBC:
    return new ObservedAction<clang::EmitBCAction>(observer);
  case clang::frontend::EmitLLVM:
    return new ObservedAction<clang::EmitLLVMAction>(observer);
  default:
    return nullptr;
  }
}

/// The launcher has seen the command line, but not what configuration files add to it, nor the
/// precompiled header that the driver finds beside an -include.
std::optional<Bypass> findBypass(clang::CompilerInstance& compiler) {
  const clang::FrontendOptions& frontend = compiler.getFrontendOpts();
  const clang::HeaderSearchOptions& search = compiler.getHeaderSearchOpts();
  const clang::PreprocessorOptions& preprocessor = compiler.getPreprocessorOpts();
  if (!preprocessor.ImplicitPCHInclude.empty() || !preprocessor.ChainedIncludes.empty())
    return Bypass{BypassReason::PrecompiledHeader, preprocessor.ImplicitPCHInclude};
  if (compiler.getLangOpts().Modules && !compiler.getLangOpts().CPlusPlusModules)
    return Bypass{BypassReason::Modules};
  if (search.ImplicitModuleMaps || !search.PrebuiltModuleFiles.empty() ||
      !search.PrebuiltModulePaths.empty() || !frontend.ModuleFiles.empty() ||
      !frontend.ModuleMapFiles.empty() || !frontend.ModuleOutputPath.empty())
    return Bypass{BypassReason::Modules};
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
  const clang::Language language = frontend.Inputs.front().getKind().getLanguage();
  return (language == clang::Language::C || language == clang::Language::CXX) &&
         !frontend.ShowHelp && !frontend.ShowVersion && !frontend.PrintSupportedCPUs &&
         !frontend.PrintSupportedExtensions && !frontend.PrintEnabledExtensions &&
         !frontend.FixAndRecompile && !frontend.EmitSymbolGraph && !frontend.UseClangIRPipeline &&
         frontend.ASTMergeFiles.empty() && frontend.CodeCompletionAt.FileName.empty() &&
         compiler.getHeaderSearchOpts().VFSOverlayFiles.empty() &&
         compiler.getFileSystemOpts().WorkingDir.empty() &&
         compiler.getPreprocessorOpts().RemappedFiles.empty();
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

  auto& compiler = *new clang::CompilerInstance(std::move(invocation));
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
