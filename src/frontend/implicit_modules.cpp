#include "frontend/implicit_modules.h"

#include "frontend/ast_files.h"
#include "frontend/include_recorder.h"
#include "support/serial.h"

#include <clang/Basic/DiagnosticFrontend.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>

namespace cairn {
namespace {

/// Whether an output refers to files in the module cache or tells how they got there, or an input
/// may refer to them.
bool needsRealCache(clang::CompilerInstance& compiler) {
  const clang::HeaderSearchOptions& search = compiler.getHeaderSearchOpts();
  const clang::DiagnosticOptions& diagnostics = compiler.getDiagnosticOpts();
  const auto isReported = [&](unsigned id) { return !compiler.getDiagnostics().isIgnored(id, {}); };
  return writesAst(compiler) || compiler.getCodeGenOpts().DebugTypeExtRefs ||
         compiler.getDependencyOutputOpts().IncludeModuleFiles ||
         !compiler.getDependencyOutputOpts().ModuleDependencyOutputDir.empty() ||
         isReported(clang::diag::remark_module_build) ||
         isReported(clang::diag::remark_module_lock) ||
         !diagnostics.DiagnosticSerializationFile.empty() ||
         !diagnostics.DiagnosticLogFile.empty() || search.DisableModuleHash ||
         !compiler.getPreprocessorOpts().ImplicitPCHInclude.empty() ||
         !compiler.getFrontendOpts().ModuleFiles.empty() || !search.PrebuiltModuleFiles.empty() ||
         !search.PrebuiltModulePaths.empty() ||
         compiler.getFrontendOpts().Inputs.front().getKind().getFormat() !=
             clang::InputKind::Source;
}

const clang::Module* findModuleAt(StringRef path, clang::CompilerInstance& importer) {
  clang::HeaderSearch& search = importer.getPreprocessor().getHeaderSearchInfo();
  const StringRef name = llvm::sys::path::filename(path).rsplit('-').first;
  clang::Module* module = search.getModuleMap().findModule(name);
  return module != nullptr && search.getCachedModuleFileName(module) == path ? module : nullptr;
}

/// Clears what differs between the sources of one target. None of it reaches a module.
void forgetSource(clang::CompilerInvocation& invocation) {
  clang::CodeGenOptions& options = invocation.getCodeGenOpts();
  for (std::string* name :
       {&options.MainFileName, &options.DwarfDebugFlags, &options.RecordCommandLine,
        &options.SplitDwarfFile, &options.SplitDwarfOutput, &options.ObjectFilenameForDebug,
        &options.CoverageDataFile, &options.CoverageNotesFile, &options.OptRecordFile,
        &options.StackUsageOutput})
    name->clear();
  invocation.getHeaderSearchOpts().BuildSessionTimestamp = 0;
}

} // namespace

/// What clang would do in CompilerInstance::compileModule, with its inputs recorded.
class ImplicitModules::Build : public clang::GenerateModuleFromModuleMapAction {
public:
  Build(ImplicitModules& owner, const clang::Module& module, StringRef path)
      : owner_(owner), path_(path) {
    clang::CompilerInstance& importer = *owner.importers_.back();
    // With a file manager of its own, the build asks about every file that it depends on.
    compiler_ = importer.cloneForModuleCompile(
        {}, &module, path,
        clang::CompilerInstance::ThreadSafeCloneConfig(owner.folder_.over(files_), diagnostics_));
    clang::SourceManager& sources = compiler_->getSourceManager();
    sources.setModuleBuildStack(importer.getSourceManager().getModuleBuildStack());
    sources.pushModuleBuildStack(module.Name,
                                 clang::FullSourceLoc({}, importer.getSourceManager()));
    forgetSource(compiler_->getInvocation());
    // The facts stand for the times, so a module outlasts `touch`.
    compiler_->getFrontendOpts().IncludeTimestamps = false;

    std::string inferredMap;
    llvm::raw_string_ostream stream(inferredMap);
    if (module.IsInferred)
      module.print(stream);
    const Command& command = owner.request_.command;
    options_ = Hasher("module options")
                   .add(encode(compiler_->getInvocation().getCC1CommandLine()))
                   .add(compiler_->getFrontendOpts().Inputs.front().isSystem() ? 1 : 0)
                   .add(inferredMap)
                   .add(encode(command.variables))
                   .add(command.directory)
                   .finish();
  }

  const Digest& options() const { return options_; }

  BuiltModule run() {
    files_->beginCompilerProper();
    compiler_->setOutputManager(surroundings_.makeOutputBackend());
    compiler_->setVerboseOutputStream(llvm::nulls());
    const size_t presentCount = owner_.folder_.modules().size();
    const uint64_t printedBefore = owner_.surroundings_.printedBytes();
    owner_.importers_.push_back(compiler_.get());
    {
      const LibcWatch watch(&surroundings_);
      if (!compiler_->ExecuteAction(*this))
        owner_.host_.finish(Declined{});
    }
    owner_.importers_.pop_back();

    Execution execution;
    IncludeTree unused;
    surroundings_.report(execution);
    files_->report(execution, unused);
    if (execution.spoiled || execution.outputs.size() != 1)
      owner_.host_.finish(Declined{});
    BuiltModule built{options_, path_, "", std::move(execution.facts)};
    if (!diagnostics_.hasReported && owner_.surroundings_.printedBytes() == printedBefore)
      built.bytes = std::move(execution.outputs.front().bytes);
    for (const auto [index, module] : llvm::enumerate(owner_.folder_.modules()))
      if (llvm::is_contained(imports_, module.path))
        built.imports.push_back({module, index < presentCount});
    return built;
  }

private:
  struct Listener : clang::DiagnosticConsumer {
    bool hasReported = false;

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                          const clang::Diagnostic& diagnostic) override {
      DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
      hasReported = true;
    }
  };

  void ExecuteAction() override {
    includes_.attach(compiler_->getPreprocessor());
    GenerateModuleFromModuleMapAction::ExecuteAction();
    recordAstFiles(*compiler_, *files_);
    for (const auto& import : compiler_->getASTReader()->getModuleManager())
      imports_.push_back(import.FileName);
  }

  ImplicitModules& owner_;
  std::string path_;
  llvm::IntrusiveRefCntPtr<RecordingFileSystem> files_ =
      llvm::makeIntrusiveRefCnt<RecordingFileSystem>(owner_.host_);
  Surroundings surroundings_{owner_.host_, *files_, files_->otherFacts()};
  IncludeRecorder includes_{owner_.host_, *files_, surroundings_};
  Listener diagnostics_;
  std::unique_ptr<clang::CompilerInstance> compiler_;
  Digest options_;
  std::vector<std::string> imports_;
};

void ImplicitModules::prepare(clang::CompilerInstance& compiler) {
  if (compiler.getHeaderSearchOpts().ModuleCachePath.empty())
    return;
  compiler.createFileManager();
  if (needsRealCache(compiler))
    folder_.forbid(compiler.getSpecificModuleCachePath());
  else
    folder_.hide(compiler.getSpecificModuleCachePath());
  importers_ = {&compiler};
}

bool ImplicitModules::provide(StringRef path) {
  // Clang asks for a module that it has been given only if that is out of date already.
  const clang::Module* module =
      folder_.isHidden() && !folder_.find(path) ? findModuleAt(path, *importers_.back()) : nullptr;
  if (module == nullptr)
    return false;

  const LibcWatch unwatched(nullptr);
  Build build(*this, *module, path);
  std::vector<LoadedModule> found = host_.findModule({build.options(), folder_.modules()});
  if (found.empty()) {
    BuiltModule built = build.run();
    std::string bytes = built.bytes;
    const std::optional<ImplicitModule> kept = host_.keepModule(std::move(built));
    if (!kept)
      return false;
    found.push_back({*kept, std::move(bytes)});
  }
  for (LoadedModule& loaded : found) {
    if (loaded.bytes.empty())
      return false;
    folder_.add(std::move(loaded));
  }
  return true;
}

} // namespace cairn
