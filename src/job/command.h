// A job as the user gave it: everything that is known before any input is read.
#pragma once

#include "job/mode.h"
#include "support/digest.h"
#include "support/process.h"

#include <string>
#include <vector>

namespace cairn {

struct Command {
  std::string program;                ///< The compiler's path, as PATH yielded it.
  std::vector<std::string> arguments; ///< From argv[0] on, with response files expanded.
  /// The working directory as compilers name it: $PWD if that is true, even through a link.
  std::string directory;
  std::vector<std::string> variables; ///< "NAME=value" for those set that compilers read.
  /// Of the response files' bytes, which GCC splits in its own way. Zero if there are none.
  Digest responseFiles;
  Mode mode = Mode::Exact;         ///< Of a compile.
  std::vector<std::string> prefix; ///< The words of CAIRN_PREFIX, for a compile.

  bool operator==(const Command&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.program, self.arguments, self.directory, self.variables,
                    self.responseFiles, self.mode, self.prefix);
  }
};

/// As a command holds it.
Expected<std::string> currentDirectory();

/// Completes `program` and `arguments` with this process's directory and environment.
Expected<Command> captureCommand(const std::string& program, ArrayRef<std::string> arguments);

/// Whether a command's `variables` would include this one, or its `directory` stands for it.
bool isCommandVariable(StringRef name);

/// Runs the command again, in its directory and with its variables.
ProcessSpec withoutCairn(const Command& command);

/// Runs the command again through `launcher`, in its directory and with its variables and mode. Its
/// outputs are never tickets.
ProcessSpec throughCairn(const std::string& launcher, const Command& command);

/// The value that the command has for one of its variables.
std::optional<StringRef> variableOf(const Command& command, StringRef name);

} // namespace cairn
