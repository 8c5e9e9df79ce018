#include "frontend/embedded_compiler.h"

#include "frontend/ast_files.h"
#include "frontend/backend_gate.h"
#include "frontend/checkpointer.h"
#include "frontend/clang_internals.h"
#include "frontend/compiler_proper.h"
#include "frontend/driver.h"
#include "frontend/function_mode.h"
#include "frontend/implicit_modules.h"
#include "frontend/ir_edits.h"
#include "frontend/path_watch.h"
#include "frontend/replay_file_system.h"
#include "support/serial.h"

#include <clang/Basic/Stack.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

namespace cairn {
namespace {

/// Whether the search path or the output's name can show in more than what an #include finds.
bool showsNames(clang::CompilerInstance& compiler) {
  const clang::CodeGenOptions& options = compiler.getCodeGenOpts();
  return !options.RecordCommandLine.empty() || !options.DwarfDebugFlags.empty() ||
         options.EmitCodeView || compiler.getLangOpts().MicrosoftExt || writesAst(compiler) ||
         readsModuleMaps(compiler);
}

bool emitsIr(const clang::CompilerInstance& compiler) {
  return llvm::is_contained({clang::frontend::EmitBC, clang::frontend::EmitLLVM},
                            compiler.getFrontendOpts().ProgramAction);
}

/// Without optimisation the back end costs little more than describing its input. And IR shows the
/// numbers in its types' names, whose counter is out of reach.
bool maySkipBackend(const clang::CompilerInstance& compiler) {
  const clang::CodeGenOptions& options = compiler.getCodeGenOpts();
  return options.OptimizationLevel != 0 && !emitsIr(compiler) && !options.FatLTO &&
         options.getEmbedBitcode() == clang::CodeGenOptions::Embed_Off;
}

/// Whether the sources' checksums end up only in a line table that `replaceChecksums` can patch.
bool canPatchChecksums(const clang::CompilerInstance& compiler, const llvm::Module& module) {
  const clang::CodeGenOptions& options = compiler.getCodeGenOpts();
  return compiler.getFrontendOpts().ProgramAction == clang::frontend::EmitObj &&
         module.getTargetTriple().isOSBinFormatELF() &&
         options.getDebugInfo() != llvm::codegenoptions::NoDebugInfo &&
         options.SplitDwarfFile.empty() &&
         options.getCompressDebugSections() == llvm::DebugCompressionType::None;
}

/// One request, from the driver's start to the answer.
class RecordedCompile : public CompileObserver {
public:
  RecordedCompile(CompileRequest request, CompileHost& host)
      : request_(std::move(request)), host_(host) {}

  Execution run() {
    surroundings_.enter(request_);
    surroundings_.captureStreams();
    Execution execution;
    {
      const LibcWatch watch(&surroundings_);
      const Command command = request_.command; // A resumed compile gets a new request.
      execution.exitCode =
          runDriver(command, *files_, surroundings_, host_, [&](ArrayRef<std::string> cc1) {
            tree_.cc1 = cc1;
            files_->beginCompilerProper();
            return runCompilerProper(cc1, *view_, surroundings_, host_, *this);
          });
    }
    surroundings_.report(execution);
    execution.reuse = checkpointer_.reuse();
    gate_.report(execution, backendWasUndisturbed_);
    functions_.report(execution);
    if (execution.exitCode != 0)
      return execution;

    files_->report(execution, tree_);
    moduleFolder_.report(tree_);
    includes_.report(tree_);
    execution.reach = reach_;
    execution.modules = moduleFolder_.modules();
    execution.currentHeader = std::move(currentHeader_);
    execution.includeTree = std::move(tree_);
    if (!showsNames_ && !surroundings_.hasReadDirectly())
      execution.searchedNames = includes_.searchedNames();
    return execution;
  }

private:
  /// It changes whenever the compiler reads, writes or prints something.
  auto activity() const {
    return std::tuple(files_->questionCount(), surroundings_.sideOutputCount(),
                      surroundings_.printedBytes());
  }

  void configured(clang::CompilerInstance& compiler) override {
    showsNames_ = showsNames(compiler);
    modules_.prepare(compiler);
    checkpointer_.prepare(compiler);
  }

  void opened(clang::CompilerInstance& compiler, clang::CodeGenAction& action) override {
    checkpointer_.attach(compiler, action);
    if (request_.command.mode == Mode::Functions)
      functions_.attach(compiler, action);
  }

  void parsing(clang::CompilerInstance& compiler) override {
    if (compiler.getLangOpts().CPlusPlus)
      enlargeTypeTables(compiler.getASTContext());
    paths_.attach(compiler);
    // The callbacks added last are called first, and a checkpoint must see the others' work done.
    checkpointer_.watch();
    includes_.attach(compiler.getPreprocessor());
  }

  bool provideModule(StringRef path) override { return modules_.provide(path); }

  void generated(clang::CompilerInstance& compiler, llvm::PassBuilder& passes,
                 llvm::Module& module) override {
    const LibcWatch unwatched(nullptr);
    reach_ = paths_.judge(compiler, request_.root);
    if (functions_.takeOver(compiler, passes, module, Digest::of(encode(request_.command)), host_))
      return;
    if (emitsIr(compiler) && checkpointer_.hasReservedLocations())
      renumberLocations(module, [&](uint64_t raw) { return checkpointer_.plainLocation(raw); });
    if (maySkipBackend(compiler))
      passGate(compiler, module);
  }

  void passGate(const clang::CompilerInstance& compiler, llvm::Module& module) {
    const Digest options = Hasher("options")
                               .add(encode(tree_.cc1))
                               .add(encode(request_.command.variables))
                               .add(request_.command.directory)
                               .finish();
    const std::vector<StringRef> maskedTexts =
        canPatchChecksums(compiler, module) ? includes_.projectTexts() : std::vector<StringRef>();
    gate_.pass(module, options, maskedTexts, host_, request_.reusesBackend);
    activityAtGate_ = activity();
  }

  void ended(clang::CompilerInstance& compiler) override {
    checkpointer_.checkReservedLocations();
    backendWasUndisturbed_ = activityAtGate_ == activity();
    currentHeader_ = recordAstFiles(compiler, *files_);
  }

  CompileRequest request_;
  CompileHost& host_;
  llvm::IntrusiveRefCntPtr<RecordingFileSystem> files_ =
      llvm::makeIntrusiveRefCnt<RecordingFileSystem>(host_);
  Surroundings surroundings_{host_, *files_, files_->otherFacts()};
  IncludeRecorder includes_{host_, *files_, surroundings_};
  ModuleFolder moduleFolder_{host_};
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> view_ = moduleFolder_.over(files_);
  ImplicitModules modules_{request_, host_, moduleFolder_, surroundings_};
  Checkpointer checkpointer_{request_, host_, *files_, surroundings_, includes_, moduleFolder_};
  std::optional<std::string> currentHeader_;
  BackendGate gate_;
  FunctionMode functions_;
  PathWatch paths_;
  PathReach reach_ = PathReach::Something;
  IncludeTree tree_;
  std::tuple<uint64_t, size_t, uint64_t> activityAtGate_;
  bool backendWasUndisturbed_ = false;
  bool showsNames_ = false;
};

class ReplayedCompile : public CompileObserver {
public:
  ReplayedCompile(Mode mode, CompileHost& host) : mode_(mode), host_(host) {}

  void report(Execution& execution) { functions_.report(execution); }

private:
  void opened(clang::CompilerInstance& compiler, clang::CodeGenAction& action) override {
    if (mode_ == Mode::Functions)
      functions_.attach(compiler, action);
  }

  void generated(clang::CompilerInstance& compiler, llvm::PassBuilder& passes,
                 llvm::Module& module) override {
    const LibcWatch unwatched(nullptr);
    functions_.takeOver(compiler, passes, module, Digest(), host_);
  }

  Mode mode_;
  CompileHost& host_;
  FunctionMode functions_;
};

} // namespace

Error prepareEmbeddedCompiler() {
  if (!StringRef(clang::getClangFullVersion() + " ").contains("version " CLANG_VERSION_STRING " "))
    return makeError("cairn was built for clang " CLANG_VERSION_STRING ", not for " +
                     clang::getClangFullVersion());
  clang::noteBottomOfStack();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  llvm::cl::ResetAllOptionOccurrences();
  return Error::success();
}

void compile(const CompileRequest& request, CompileHost& host) {
  RecordedCompile compile(request, host);
  host.finish(compile.run());
}

void replay(const ReplayRequest& request, CompileHost& host) {
  const auto files = makeReplayFileSystem(request);
  FactRecorder unused;
  Surroundings surroundings(host, *files, unused);
  surroundings.captureStreams();

  Execution execution;
  ReplayedCompile observer(request.mode, host);
  {
    const LibcWatch watch(&surroundings);
    execution.exitCode = runCompilerProper(request.tree.cc1, *files, surroundings, host, observer);
  }
  surroundings.report(execution);
  observer.report(execution);
  host.finish(std::move(execution));
}

} // namespace cairn
