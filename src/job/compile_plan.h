// What a command line asks of the compiler, as far as the store must know before running it.
#pragma once

#include "job/command.h"

namespace cairn {

enum class CompilerFamily : uint8_t { Clang, Gcc };

/// One source file to one object, assembly file or list of dependencies.
struct CompilePlan {
  CompilerFamily family = CompilerFamily::Clang;
  std::string source;
  std::string output; ///< Empty if the compiler prints its result.
  /// Of the -MF flag and the -I flags, in order, where `contentArguments` leaves them out.
  std::optional<std::string> depfile;
  std::vector<std::string> searchFolders;
  /// The arguments without the search folders and output names that cannot show in the result.
  std::vector<std::string> contentArguments;
  bool usesCpu = false;    ///< -march=native and its kin.
  bool usesOpenMp = false; ///< Whose target regions clang names after the source's inode.
  bool recordsCc1 = false; ///< Whether an output holds the `-cc1` line.
  bool repeatable = true;  ///< Whether the plain compiler gives the same bytes each time.
};

/// Fails with a bypassError if the command is anything else.
Expected<CompilePlan> planCompile(const Command& command);

} // namespace cairn
