// What a command line asks of the compiler, as far as the store must know before running it.
#pragma once

#include "job/command.h"

namespace cairn {

enum class CompilerFamily : uint8_t { Clang, Gcc };

enum class SearchChain : uint8_t { Quoted, Angled, System };

/// Of an -iquote, -I or -isystem flag.
struct SearchFolder {
  SearchChain chain = SearchChain::Angled;
  std::string path;

  bool operator==(const SearchFolder&) const = default;
};

/// One source file to one object, assembly file, precompiled header, module or list of
/// dependencies.
struct CompilePlan {
  CompilerFamily family = CompilerFamily::Clang;
  std::string source;
  bool searchesForSource = false; ///< It is a header unit's name on the search path.
  bool isProbe = false; ///< Of a flag, as in Kbuild: the source and the output are /dev/null.
  std::string output;   ///< Empty for a probe, or if the compiler prints its result.
  /// The -MF flag's file, and the search folders in order, where `contentArguments` leaves them
  /// out.
  std::optional<std::string> depfile;
  std::vector<SearchFolder> searchFolders;
  /// The arguments without the search folders and output names that cannot show in the result.
  std::vector<std::string> contentArguments;
  bool usesCpu = false;          ///< -march=native and its kin.
  bool usesOpenMp = false;       ///< Whose target regions clang names after the source's inode.
  bool recordsCc1 = false;       ///< Whether an output holds the `-cc1` line.
  bool namesOptionsFile = false; ///< --config or -specs.
  bool comparesTimes = false;    ///< A flag for clang's precompiled headers or its own modules.
  bool repeatable = true;        ///< Whether the plain compiler gives the same bytes each time.
};

/// Fails with a bypassError if the command is anything else.
Expected<CompilePlan> planCompile(const Command& command);

/// Whether it is `clang -cc1`.
inline bool skipsDriver(const Command& command) {
  return command.arguments.size() > 1 && command.arguments[1] == "-cc1";
}

/// Whether it is named like a precompiled header or a module.
bool isPrecompiled(StringRef path);

/// For a command that has no plan. Empty if it names none.
std::string mainOutputOf(ArrayRef<std::string> arguments);

} // namespace cairn
