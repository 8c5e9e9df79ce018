// Finding, starting and waiting for programs.
#pragma once

#include "support/file.h"

#include <string>
#include <vector>

#include <sys/types.h>

namespace cairn {

/// The variable's value, or nothing if it is unset.
std::optional<StringRef> environmentValue(const char* name);
/// "NAME=value" for each of these variables that is set.
std::vector<std::string> variablesNamed(ArrayRef<const char*> names);

/// Finds a program as execvp does. `accept` may pass over a candidate.
std::optional<std::string>
findProgram(StringRef name, function_ref<bool(StringRef, const FileStat&)> accept = nullptr);

struct ProcessSpec {
  struct Redirect {
    int from; ///< A descriptor of this process.
    int to;   ///< Its number in the new one. Redirects are applied in order.
  };

  std::string program;
  std::vector<std::string> arguments; ///< With argv[0].
  std::vector<std::string> variables; ///< "NAME=value" sets one, "NAME" unsets it.
  std::vector<Redirect> redirects;
  std::string directory; ///< Empty for that of this process.
};

/// How a process ended, as waitpid gives it.
struct ExitStatus {
  int raw = 0;

  bool succeeded() const { return raw == 0; }
  /// Nothing if a signal ended it.
  std::optional<int> code() const;
  /// "exited with status 3", or "was ended by a signal (Killed)".
  std::string describe() const;
};

Expected<pid_t> spawn(const ProcessSpec& spec);
Expected<ExitStatus> waitFor(pid_t child);

/// A descriptor that is readable once the process has ended. None if it is gone, with errno set.
Fd watchEnd(pid_t process);

struct CapturedRun {
  ExitStatus status;
  std::string out;
  std::string err;
};

/// Runs a program to its end with no input, and keeps what it prints.
Expected<CapturedRun> runCaptured(ProcessSpec spec);

/// The files in what the dynamic loader prints for `ldd`.
std::vector<StringRef> librariesIn(StringRef listing);

/// Becomes another program. Returns only on failure.
Error replaceProcess(const std::string& program, const std::vector<std::string>& arguments);

/// Closes every descriptor but stdin, stdout, stderr and `kept`.
void closeAllBut(std::vector<int> kept);

/// Makes a write beyond RLIMIT_FSIZE fail instead of ending the process. Programs that the process
/// starts are not affected.
void surviveFileSizeLimit();

/// The null-terminated array that exec wants. It points into `words`.
std::vector<char*> toArgv(const std::vector<std::string>& words);

} // namespace cairn
