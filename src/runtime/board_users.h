// Finds the processes that run on a board. Forks do not announce themselves, so this reads /proc.
#pragma once

#include "runtime/board.h"

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace cairn::runtime {

/// Names a mapped file.
struct Inode {
  dev_t device = 0;
  ino_t number = 0;

  bool operator==(const Inode&) const = default;
};

/// A line of /proc/PID/maps.
struct Mapping {
  Range range;
  bool isWritable;
  bool isShared;
  Inode file;

  static std::optional<Mapping> parse(const std::string& line);
};

/// "/proc/ID/NAME".
std::string procPath(pid_t id, const char* name);
std::vector<pid_t> threadsOf(pid_t process);
/// Those that have `board` mapped at a board's addresses.
std::vector<pid_t> usersOf(Inode board);

} // namespace cairn::runtime
