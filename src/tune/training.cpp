#include "tune/training.h"

#include "job/outputs.h"
#include "support/process.h"
#include "tune/profile.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>

#include <functional>

#include <unistd.h>

namespace cairn::tune {
namespace {

bool isPlain(char each) { return llvm::isAlnum(each) || StringRef("/._-+").contains(each); }

/// A folder, by a path that means the same inside any quotes, and in LD_PRELOAD.
struct PlainFolder {
  static Expected<PlainFolder> of(StringRef path) {
    if (llvm::all_of(path, isPlain))
      return PlainFolder{path.str()};
    CAIRN_ASSIGN(Fd handle, openFile(path, O_PATH | O_DIRECTORY));
    return PlainFolder{llvm::formatv("/proc/{0}/fd/{1}", ::getpid(), handle.get()),
                       std::move(handle)};
  }

  std::string path;
  Fd handle;
};

std::string nameOfCopy(StringRef program) {
  std::string name = llvm::sys::path::filename(program).str();
  std::ranges::replace_if(name, std::not_fn(isPlain), '_');
  return name + ".training-" + llvm::itostr(::getpid());
}

/// `command` with `path` for each "{}" that follows no backslash.
std::string withProgram(StringRef command, StringRef path) {
  std::string result;
  while (!command.empty()) {
    const StringRef next =
        command.take_front(command.starts_with("{}") || command.front() == '\\' ? 2 : 1);
    result += next == "{}" ? path : next;
    command = command.drop_front(next.size());
  }
  return result;
}

} // namespace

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
  const std::string program = realPath(original).value_or(original);
  const std::string name = nameOfCopy(program);
  std::string copy = llvm::sys::path::parent_path(program).str() + "/" + name;
  llvm::sys::RemoveFileOnSignal(copy);
  const llvm::scope_exit remove([&] { ::unlink(copy.c_str()); });
  if (llvm::errorToBool(writeOutput(copy, WriteMode::ReplaceProgram, instrumented))) {
    copy = scratch + "/" + name;
    CAIRN_TRY(writeOutput(copy, WriteMode::ReplaceProgram, instrumented));
  }
  CAIRN_ASSIGN(const PlainFolder home, PlainFolder::of(llvm::sys::path::parent_path(copy)));
  CAIRN_ASSIGN(const PlainFolder counts, PlainFolder::of(folder));

  // With %m, all processes add their counts to one file. What they print must not mix with the
  // report.
  CAIRN_ASSIGN(const pid_t shell,
               spawn({.program = "/bin/sh",
                      .arguments = {"sh", "-c", withProgram(command, home.path + "/" + name)},
                      .variables = {"LLVM_PROFILE_FILE=" + counts.path + "/%m"},
                      .redirects = {{STDERR_FILENO, STDOUT_FILENO}}}));
  CAIRN_ASSIGN(const ExitStatus status, waitFor(shell));
  if (!status.succeeded())
    return makeError("the training command " + status.describe() + ", so nothing was written");
  CAIRN_ASSIGN(std::optional<std::string> profile, mergeProfiles(folder));
  if (!profile)
    return makeError("the training command left no counts. It must run {}, keep LLVM_PROFILE_FILE "
                     "set, and let the program end by exit() or a return from main");
  return std::move(*profile);
}

} // namespace cairn::tune
