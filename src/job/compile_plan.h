// What a command line asks of the compiler, as far as the store must know before running it.
#pragma once

#include "job/command.h"

namespace cairn {

enum class CompilerFamily : uint8_t { Clang, Gcc };

/// One source file to one object or assembly file.
struct CompilePlan {
  CompilerFamily family = CompilerFamily::Clang;
  std::string source;
  std::string output;
  std::optional<std::string> depfile;     ///< If -MF names it.
  std::vector<std::string> searchFolders; ///< Of the -I flags, in order.
  /// The other arguments: those that leave out `searchFolders`, `depfile` and, unless the
  /// depfile's target is made from it, `output`.
  std::vector<std::string> contentArguments;
  /// Whether a flag lets the search path or an output's name show in the result.
  bool namesMatter = false;
  bool usesCpu = false; ///< -march=native and its kin.
};

/// Fails with a bypassError if the command is anything else.
Expected<CompilePlan> planCompile(const Command& command);

} // namespace cairn
