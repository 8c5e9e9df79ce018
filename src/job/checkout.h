// Where a job's checkout begins, and why a result may be tied to the one that made it.
#pragma once

#include "job/command.h"
#include "support/error.h"

#include <string>

namespace cairn {

/// The folder that holds both the sources and the build: by CMakeCache.txt above the command's
/// directory, else by the .git above `source`, else what that shares with the build's top or what
/// a prefix map names around it. Empty if that is "/". A wrong guess costs misses, and never a
/// wrong result.
std::string findRoot(const Command& command, StringRef source);

/// Whether the root's path came into a compile's code or data, or may have decided anything else
/// in it. The numbers are stored.
enum class PathReach : uint8_t { Unknown, Nothing, Something };
constexpr PathReach lastOf(PathReach) { return PathReach::Something; }

/// The numbers are stored.
enum class Tie : uint8_t { Code, DebugInfo, Flag, Text, Messages, Output, Neighbour };
constexpr Tie lastOf(Tie) { return Tie::Neighbour; }
StringRef nameOf(Tie tie);
StringRef describe(Tie tie);

/// A result of another checkout whose inputs are equal, and which could not be used.
struct TiedResult {
  Tie tie = Tie::Code;
  std::string detail;
  std::string theirRoot;
  std::string ourRoot;

  static auto fields(auto& self) {
    return std::tie(self.tie, self.detail, self.theirRoot, self.ourRoot);
  }
};

} // namespace cairn
