// Turns a recorded command into one that makes something else, and leaves the build's files alone.
#pragma once

#include "recipe/recipe.h"

#include <map>

namespace llvm::opt {
class Arg;
} // namespace llvm::opt

namespace cairn {

/// Gives the words that take an option's place, or nothing to keep it.
using Respelling = function_ref<std::optional<std::vector<std::string>>(const llvm::opt::Arg&)>;

/// The first word that begins with one of `starts`.
std::optional<std::string> findFlag(const Command& command, ArrayRef<StringRef> starts);

/// The command with no -o, and each other option as `respelling` has it.
Expected<Command> respell(const Command& command, Respelling respelling);

/// The command with no -o, and none of the options that `isDropped` picks.
Expected<Command> withoutOptions(const Command& command,
                                 function_ref<bool(const llvm::opt::Arg&)> isDropped);

/// The compile with no output's name, no second output and no LTO. It reads the header behind a
/// precompiled one where the command names both, as CMake's do.
Expected<Command> bareCompile(const Command& compile);

/// The link with no output's name and no second output, and with other files for some inputs.
/// `replacements` go by an input's path. Fails if the command does not itself name one of them, by
/// path or with -l.
Expected<Command> bareLink(const Recipe& recipe,
                           const std::map<std::string, std::vector<std::string>>& replacements);

} // namespace cairn
