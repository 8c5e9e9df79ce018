#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cairn {
namespace {

std::vector<std::string> environmentWith(ArrayRef<std::string> changes) {
  const auto nameOf = [](StringRef variable) { return variable.split('=').first; };
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    if (llvm::none_of(changes,
                      [&](StringRef change) { return nameOf(change) == nameOf(*variable); }))
      variables.emplace_back(*variable);
  llvm::copy_if(changes, std::back_inserter(variables),
                [](StringRef change) { return change.contains('='); });
  return variables;
}

} // namespace

std::optional<StringRef> environmentValue(const char* name) {
  if (const char* value = std::getenv(name))
    return value;
  return std::nullopt;
}

std::vector<std::string> variablesNamed(ArrayRef<const char*> names) {
  std::vector<std::string> variables;
  for (const char* name : names)
    if (const auto value = environmentValue(name))
      variables.push_back((name + ("=" + *value)).str());
  return variables;
}

std::optional<std::string> findProgram(StringRef name,
                                       function_ref<bool(StringRef, const FileStat&)> accept) {
  const auto isProgram = [&](const std::string& path) {
    const auto status = statPath(path);
    return status && status->isRegular() && ::access(path.c_str(), X_OK) == 0 &&
           (!accept || accept(path, *status));
  };
  if (name.contains('/'))
    return isProgram(name.str()) ? std::optional(name.str()) : std::nullopt;

  llvm::SmallVector<StringRef, 32> folders;
  environmentValue("PATH").value_or("/bin:/usr/bin").split(folders, ':');
  for (const StringRef folder : folders)
    if (std::string path = ((folder.empty() ? "." : folder) + "/" + name).str(); isProgram(path))
      return path;
  return std::nullopt;
}

std::optional<int> ExitStatus::code() const {
  return WIFEXITED(raw) ? std::optional(WEXITSTATUS(raw)) : std::nullopt;
}

std::string ExitStatus::describe() const {
  if (const std::optional<int> number = code())
    return "exited with status " + std::to_string(*number);
  return std::string("was ended by a signal (") + ::strsignal(WTERMSIG(raw)) + ")";
}

Expected<pid_t> spawn(const ProcessSpec& spec) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const llvm::scope_exit destroy([&] { posix_spawn_file_actions_destroy(&actions); });
  for (const auto& [from, to] : spec.redirects)
    posix_spawn_file_actions_adddup2(&actions, from, to);
  if (!spec.directory.empty())
    posix_spawn_file_actions_addchdir_np(&actions, spec.directory.c_str());

  const std::vector<std::string> variables = environmentWith(spec.variables);
  pid_t child = 0;
  if (const int number = posix_spawn(&child, spec.program.c_str(), &actions, nullptr,
                                     toArgv(spec.arguments).data(), toArgv(variables).data()))
    return systemError("cannot run " + spec.program, number);
  return child;
}

Expected<ExitStatus> waitFor(pid_t child) {
  ExitStatus status;
  while (::waitpid(child, &status.raw, 0) < 0)
    if (errno != EINTR)
      return systemError("cannot wait for process " + Twine(child));
  return status;
}

Fd watchEnd(pid_t process) { return Fd(static_cast<int>(::syscall(SYS_pidfd_open, process, 0))); }

Expected<CapturedRun> runCaptured(ProcessSpec spec) {
  CAIRN_ASSIGN(const Fd in, memoryFile("stdin"));
  CAIRN_ASSIGN(const Fd out, memoryFile("stdout"));
  CAIRN_ASSIGN(const Fd err, memoryFile("stderr"));
  spec.redirects.insert(
      spec.redirects.begin(),
      {{in.get(), STDIN_FILENO}, {out.get(), STDOUT_FILENO}, {err.get(), STDERR_FILENO}});
  CAIRN_ASSIGN(const pid_t child, spawn(spec));
  CapturedRun run;
  CAIRN_ASSIGN(run.status, waitFor(child));
  CAIRN_ASSIGN(run.out, readAll(out.get()));
  CAIRN_ASSIGN(run.err, readAll(err.get()));
  return run;
}

std::vector<StringRef> librariesIn(StringRef listing) {
  // ld.so(8) lists each as "\tNAME => PATH (0xADDRESS)" or "\tPATH (0xADDRESS)".
  std::vector<StringRef> paths;
  for (const StringRef line : llvm::split(listing, '\n')) {
    const auto [name, path] = line.rsplit(" (0x").first.ltrim().split(" => ");
    if (!path.empty() || name.contains('/'))
      paths.push_back(path.empty() ? name : path);
  }
  return paths;
}

Error replaceProcess(const std::string& program, const std::vector<std::string>& arguments) {
  ::execvp(program.c_str(), toArgv(arguments).data());
  return systemError("cannot run " + program);
}

void closeAllBut(std::vector<int> kept) {
  llvm::sort(kept);
  int next = STDERR_FILENO + 1;
  for (const int fd : kept) {
    if (fd > next && ::close_range(next, fd - 1, 0) != 0)
      for (; next < fd; ++next)
        ::close(next);
    next = std::max(next, fd + 1);
  }
  ::closefrom(next);
}

void surviveFileSizeLimit() {
  [[maybe_unused]] static const bool installed = [] {
    // SIG_IGN would be inherited through exec; a handler is not.
    struct sigaction action{}, previous{};
    action.sa_handler = [](int) {};
    ::sigaction(SIGXFSZ, &action, &previous);
    if (previous.sa_handler != SIG_DFL)
      ::sigaction(SIGXFSZ, &previous, nullptr);
    return true;
  }();
}

std::vector<char*> toArgv(const std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (const std::string& word : words)
    argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

} // namespace cairn
