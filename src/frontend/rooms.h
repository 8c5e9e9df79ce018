// Source locations that are reserved behind a file, so that a resumed compile can make it longer.
// They must not show in any output: IR gets its numbers put right, and clang leaves them out of a
// module by itself.
#pragma once

#include "frontend/recording_file_system.h"

#include <clang/Basic/SourceLocation.h>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace cairn {

struct Room {
  clang::FileID file;
  RecordingFileSystem::Node* node;
  uint32_t start; ///< The file's first location.
  size_t span;    ///< The longest text that there are locations for.
};

class Rooms {
public:
  /// For a file that has just got its locations. Null if it is too late. The result lasts until the
  /// next call.
  const Room* reserve(clang::CompilerInstance& compiler, clang::FileID file,
                      RecordingFileSystem::Node& node);
  const Room* find(clang::FileID file) const;
  bool empty() const { return rooms_.empty(); }

  /// The number that plain clang, which reserves nothing, gives to a source location.
  uint64_t plainLocation(uint64_t raw) const;
  /// Call after parsing. Gives the cause if the rooms show in a diagnostic or a module after all.
  std::optional<StringRef> findLeak() const;

private:
  clang::CompilerInstance* compiler_ = nullptr; ///< Once there is a room.
  std::vector<Room> rooms_;
};

/// What in the compile's options would show rooms, or a file's whole text, before the end of the
/// parse.
std::optional<StringRef> findObstacleToRooms(clang::CompilerInstance& compiler);

} // namespace cairn
