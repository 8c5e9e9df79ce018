#include "frontend/function_mode.h"

#include "frontend/clang_internals.h"
#include "frontend/ir_edits.h"
#include "support/serial.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>

namespace cairn {
namespace {

struct Rule {
  bool applies;
  FragmentUse reason;
  StringRef detail = "";
};

std::optional<Rule> findObstacle(const clang::CompilerInstance& compiler,
                                 const llvm::LLVMContext& context) {
  using enum FragmentUse;
  using llvm::driver::ProfileInstrKind;
  const clang::CodeGenOptions& code = compiler.getCodeGenOpts();
  const clang::LangOptions& language = compiler.getLangOpts();
  const clang::FrontendOptions& frontend = compiler.getFrontendOpts();
  const auto rules = std::to_array<Rule>({
      {code.OptimizationLevel == 0 || code.DisableLLVMPasses, Unoptimized},
      {frontend.ProgramAction != clang::frontend::EmitObj || code.FatLTO ||
           code.getEmbedBitcode() != clang::CodeGenOptions::Embed_Off,
       NotAnObject},
      {!language.Sanitize.empty() || code.hasSanitizeCoverage() || code.hasSanitizeBinaryMetadata(),
       Instrumentation, "a sanitizer"},
      {code.getProfileInstr() != ProfileInstrKind::ProfileNone || !code.CoverageNotesFile.empty() ||
           !code.CoverageDataFile.empty() || !code.MemoryProfileOutput.empty() ||
           code.PseudoProbeForProfiling || code.XRayInstrumentFunctions || code.JMCInstrument,
       Instrumentation, "profiling or coverage"},
      {code.getProfileUse() != ProfileInstrKind::ProfileNone || !code.SampleProfileFile.empty() ||
           !code.MemoryProfileUsePath.empty(),
       Profile},

      {!frontend.LLVMArgs.empty(), BackendFlag, "-mllvm, or a flag that implies it"},
      {context.getDiagHandlerPtr()->isAnyRemarkEnabled() || !code.OptRecordFile.empty() ||
           !code.StackUsageOutput.empty() || !code.DebugPass.empty() || code.DebugPassManager ||
           code.EnableDIPreservationVerify,
       BackendFlag, "a report from the back end"},
      {code.MergeFunctions || code.WholeProgramVTables || !code.LinkBitcodeFiles.empty() ||
           language.OpenMP != 0 || language.CUDA || language.SYCLIsDevice,
       BackendFlag, "a pass over the whole module"},
      {code.SplitMachineFunctions || code.BBSections != "none" || code.BBAddrMap ||
           code.PartitionStaticDataSections || code.CallGraphSection || code.EmitSFrameUnwind ||
           code.Crel || code.EmulatedTLS || code.EnableSegmentedStacks || code.SaveTempLabels ||
           code.SeparateNamedSections,
       BackendFlag, "an unusual form of object"},
  });
  const auto* rule = std::ranges::find(rules, true, &Rule::applies);
  return rule == rules.end() ? std::nullopt : std::optional(*rule);
}

/// Of every option, less those that only say which file this is or that act before the module is
/// made. So files with the same flags share their fragments.
Digest digestOptions(clang::CompilerInstance& compiler) {
  clang::CompilerInvocation invocation(compiler.getInvocation());
  invocation.getFrontendOpts() = {};
  invocation.getHeaderSearchOpts() = clang::HeaderSearchOptions();
  invocation.getPreprocessorOpts() = {};
  invocation.getDependencyOutputOpts() = {};
  invocation.getDiagnosticOpts() = {};
  invocation.getLangOpts().MacroPrefixMap.clear();
  clang::CodeGenOptions& code = invocation.getCodeGenOpts();
  for (std::string* text :
       {&code.MainFileName, &code.DebugCompilationDir, &code.DwarfDebugFlags,
        &code.CoverageCompilationDir, &code.ObjectFilenameForDebug, &code.RecordCommandLine})
    text->clear();
  code.DebugPrefixMap.clear();
  code.CoveragePrefixMap.clear();
  return Digest::of(encode(invocation.getCC1CommandLine()));
}

llvm::OptimizationLevel levelOf(const clang::CodeGenOptions& code) {
  using Level = llvm::OptimizationLevel;
  if (code.OptimizationLevel != 2)
    return code.OptimizationLevel == 1 ? Level::O1 : Level::O3;
  return std::array{Level::O2, Level::Os, Level::Oz}[code.OptimizeSize];
}

} // namespace

void FunctionMode::attach(clang::CompilerInstance& compiler, clang::CodeGenAction& action) {
  action_ = &action;
  lines_.attach(compiler.getPreprocessor());
  compiler.getCodeGenOpts().ClearASTBeforeBackend = false; // LineMacros looks at declarations.
}

bool FunctionMode::takeOver(clang::CompilerInstance& compiler, llvm::PassBuilder& passes,
                            llvm::Module& module, const Digest& command, CompileHost& host) {
  if (action_ == nullptr)
    return false;
  if (const auto rule = findObstacle(compiler, module.getContext())) {
    assembly_.report = {rule->reason, rule->detail.str()};
    return false;
  }
  clang::CodeGenOptions& code = compiler.getCodeGenOpts();
  const std::unique_ptr<llvm::TargetLibraryInfoImpl> library(
      llvm::driver::createTLII(module.getTargetTriple(), code.getVecLib()));
  const auto isLine = [&](const llvm::Function& function, uint32_t number) {
    return lines_.explains(*action_->getCodeGenerator(), function, number);
  };
  auto assembly =
      orNothing(fragments::assembleObject(module,
                                          {{passes, machineOf(passes), *library, levelOf(code)},
                                           digestOptions(compiler),
                                           command,
                                           isLine},
                                          host));
  // A warning may have been made an error. Clang's own back end, which inlines differently, may not
  // have that warning, so the real compiler decides whether the build fails.
  if (!assembly || compiler.getDiagnostics().hasErrorOccurred())
    host.finish(Declined{});
  assembly_ = std::move(*assembly);
  if (!assembly_.object)
    return false;
  emptyModule(module);
  code.DisableLLVMPasses = true;
  return true;
}

void FunctionMode::report(Execution& execution) {
  execution.reuse.fragments = std::move(assembly_.report);
  execution.reuse.savedMicroseconds += assembly_.savedMicroseconds;
  execution.fragments = std::move(assembly_.yield);
  if (assembly_.object && execution.exitCode == 0)
    execution.outputs.front().bytes = std::move(*assembly_.object);
}

} // namespace cairn
