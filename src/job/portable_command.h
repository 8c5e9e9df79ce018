// A command as it would be given in any checkout, and what its flags say about paths.
#pragma once

#include "job/compile_plan.h"
#include "rebase/move.h"

namespace cairn {

struct PrefixMap {
  std::string from; ///< As the command spells it.
  std::string to;
  bool mapsMacros = false;
  bool mapsDebugInfo = false;
};

struct PortableCommand {
  /// With a mark in the place of the root, wherever that only names a file to read or write.
  Command command;
  std::vector<PrefixMap> prefixMaps;
  /// The first flag that lets paths into the output in ways that are not followed.
  std::optional<std::string> tyingFlag;
  bool compresses = false; ///< Its debug info, so that no path can be found in it.
  /// The values of -fdebug-compilation-dir and its kin.
  std::vector<std::string> compilationFolders;
  /// The files that it can be told to write from the command alone.
  std::vector<std::string> namedOutputs;
  /// The same command, made to print its source after preprocessing.
  std::vector<std::string> preprocessing;
};

Expected<PortableCommand> makePortable(const Command& command, const CompilePlan& plan,
                                       StringRef root);

} // namespace cairn
