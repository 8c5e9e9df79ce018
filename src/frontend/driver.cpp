// Follows clang_main, which is part of the clang executable. The launcher has expanded response
// files, and has turned away the variables that rewrite or log a command.
#include "frontend/driver.h"

#include "job/compile_plan.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Driver/ToolChain.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Host.h>

namespace cairn {
namespace {

namespace driver = clang::driver;

/// The words for the driver, with the target and the mode that the program's name implies.
std::vector<const char*> wordsFor(const Command& command, const driver::ParsedClangName& name) {
  std::vector<const char*> words{command.arguments.front().c_str()};
  if (name.TargetIsValid)
    words.insert(words.end(), {"-target", name.TargetPrefix.c_str()});
  if (name.DriverMode != nullptr)
    words.push_back(name.DriverMode);
  for (const std::string& argument : llvm::drop_begin(command.arguments))
    words.push_back(argument.c_str());
  return words;
}

bool isOneCompile(const driver::Compilation& compilation) {
  const driver::JobList& jobs = compilation.getJobs();
  return jobs.size() == 1 && jobs.begin()->InProcess && !jobs.begin()->getArguments().empty() &&
         StringRef(jobs.begin()->getArguments().front()) == "-cc1";
}

} // namespace

int runDriver(const Command& command, llvm::vfs::FileSystem& files, Surroundings& surroundings,
              CompileHost& host, function_ref<int(ArrayRef<std::string>)> compilerProper) {
  if (skipsDriver(command))
    return compilerProper(command.arguments);
  const StringRef invokedAs = command.arguments.front();
  const driver::ParsedClangName name =
      driver::ToolChain::getTargetAndModeFromProgramName(invokedAs);
  const std::vector<const char*> words = wordsFor(command, name);
  llvm::SmallString<256> executable;
  if (llvm::is_contained(command.arguments, "-no-canonical-prefixes") ||
      files.getRealPath(command.program, executable))
    host.finish(Declined{});

  const std::unique_ptr<clang::DiagnosticOptions> options = clang::CreateAndPopulateDiagOpts(words);
  options->DiagnosticSuppressionMappingsFile.clear();
  auto* printer = new clang::TextDiagnosticPrinter(llvm::errs(), *options);
  printer->setPrefix(llvm::sys::path::stem(invokedAs).str());
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), *options, printer);
  clang::ProcessWarningOptions(diagnostics, *options, files, /*ReportDiags=*/false);

  surroundings.expectReplacement(options->DiagnosticSerializationFile);
  for (const auto [previous, word] : llvm::zip(words, llvm::drop_begin(words)))
    if (StringRef flag = previous; flag.consume_front("-MJ"))
      surroundings.expectReplacement(flag.empty() ? word : flag);

  driver::Driver driver(executable, llvm::sys::getDefaultTargetTriple(), diagnostics,
                        "clang LLVM compiler", &files);
  driver.setTargetAndMode(name);
  const auto runInProcess = [&](llvm::SmallVectorImpl<const char*>& cc1) {
    return compilerProper(std::vector<std::string>(cc1.begin(), cc1.end()));
  };
  driver.CC1Main = runInProcess;
  const std::unique_ptr<driver::Compilation> compilation(driver.BuildCompilation(words));
  // The real driver merges its own warnings into a file of serialized diagnostics.
  if (!compilation || compilation->containsError() || diagnostics.hasErrorOccurred() ||
      !isOneCompile(*compilation) ||
      (!options->DiagnosticSerializationFile.empty() && diagnostics.getNumWarnings() != 0))
    host.finish(Declined{});

  llvm::SmallVector<std::pair<int, const driver::Command*>, 1> failures;
  const int status = driver.ExecuteCompilation(*compilation, failures);
  return status == 0 && !failures.empty() ? failures.front().first : status;
}

} // namespace cairn
