#include "tune/training.h"

#include "job/outputs.h"
#include "support/process.h"
#include "tune/profile.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Signals.h>

#include <cstring>

#include <sys/wait.h>
#include <unistd.h>

namespace cairn::tune {
namespace {

std::string singleQuoted(StringRef text) {
  return "'" + llvm::join(llvm::split(text, '\''), "'\\''") + "'";
}

std::string describe(const ExitStatus& status) {
  if (const auto code = status.code())
    return "failed with status " + std::to_string(*code);
  return std::string("was ended by a signal (") + ::strsignal(WTERMSIG(status.raw)) + ")";
}

} // namespace

std::string withProgram(StringRef command, StringRef path) {
  std::string result;
  std::string quote; // The one that is open.
  while (!command.empty()) {
    if (command.consume_front("{}")) {
      result.append(quote).append(singleQuoted(path)).append(quote);
      continue;
    }
    const StringRef next = command.take_front(command.front() == '\\' && quote != "'" ? 2 : 1);
    if (next == quote)
      quote.clear();
    else if (quote.empty() && (next == "'" || next == "\""))
      quote = next;
    result += next;
    command = command.drop_front(next.size());
  }
  return result;
}

Expected<std::vector<std::string>> profileRuntime(const std::string& tools) {
  CAIRN_ASSIGN(const CapturedRun run,
               runCaptured({tools + "/clang",
                            {tools + "/clang", "--rtlib=compiler-rt", "-print-libgcc-file-name"}}));
  const auto [before, after] = StringRef(run.out).trim().rsplit("builtins");
  std::string library = (before + "profile" + after).str();
  if (!statPath(library))
    return makeError("training needs " + library + "; install libclang-rt-22-dev");
  return std::vector<std::string>{"-Wl,-u,__llvm_profile_runtime", std::move(library)};
}

Expected<std::string> train(StringRef command, StringRef instrumented, const std::string& original,
                            const std::string& scratch) {
  const std::string folder = scratch + "/counts";
  if (::mkdir(folder.c_str(), S_IRWXU) != 0)
    return systemError("cannot create " + folder);
  std::string copy =
      realPath(original).value_or(original) + ".training-" + llvm::itostr(::getpid());
  llvm::sys::RemoveFileOnSignal(copy);
  const llvm::scope_exit remove([&] { ::unlink(copy.c_str()); });
  if (llvm::errorToBool(writeOutput(copy, WriteMode::ReplaceProgram, instrumented))) {
    copy = scratch + "/instrumented";
    CAIRN_TRY(writeOutput(copy, WriteMode::ReplaceProgram, instrumented));
  }

  // With %m, all processes add their counts to one file. What they print must not mix with the
  // report.
  CAIRN_ASSIGN(const pid_t shell, spawn({.program = "/bin/sh",
                                         .arguments = {"sh", "-c", withProgram(command, copy)},
                                         .variables = {"LLVM_PROFILE_FILE=" + folder + "/%m"},
                                         .redirects = {{STDERR_FILENO, STDOUT_FILENO}}}));
  CAIRN_ASSIGN(const ExitStatus status, waitFor(shell));
  if (!status.succeeded())
    return makeError("the training command " + describe(status) + ", so nothing was written");
  CAIRN_ASSIGN(std::optional<std::string> profile, mergeProfiles(folder));
  if (!profile)
    return makeError("the training command left no counts. It must run {}, keep LLVM_PROFILE_FILE "
                     "set, and let the program end by exit() or a return from main");
  return std::move(*profile);
}

} // namespace cairn::tune
