// What cairn must know of compiler flags, in one table. A flag that is not listed is simply part
// of the key, and the files that it makes the compiler read or write are seen as that happens.
#pragma once

#include "job/bypass.h"

namespace cairn {

struct FlagTraits {
  std::optional<BypassReason> bypass;
  bool showsOutputName = false; ///< The result can depend on the name after -o.
  bool showsSearchPath = false; ///< The result can depend on an -I folder that holds no header.
  bool recordsCc1 = false;
  bool namesOptionsFile = false;
  bool usesCpu = false;
  bool usesOpenMp = false;
  bool comparesTimes = false; ///< Clang may note or compare its inputs' modification times.
  bool seedsGcc = false;      ///< GCC then mixes the time into its output.
};

/// `flag` is one word of a command line, with any joined value.
FlagTraits traitsOf(StringRef flag);

} // namespace cairn
