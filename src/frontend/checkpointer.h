// Parser checkpoints. The process forks in the middle of parsing, and the parked copy can serve the
// same command again: if all that it has consumed is unchanged, its child swaps in the new text of
// the files still open and parses on. That is the very computation that clang would do.
//
// It forks only where no lexer has looked ahead and no caller holds a place in the text: right
// after an #include (of a module too) or a skipped region, on entering a file, or at a `;` or `}`
// that ends its line. The whole line counts as consumed, since diagnostics quote it.
#pragma once

#include "frontend/include_recorder.h"
#include "frontend/module_folder.h"
#include "frontend/rooms.h"

namespace clang {
class CodeGenAction;
class CompilerInstance;
} // namespace clang

namespace cairn {

class Checkpointer {
public:
  Checkpointer(CompileRequest& request, CompileHost& host, RecordingFileSystem& files,
               Surroundings& surroundings, const IncludeRecorder& includes,
               const ModuleFolder& modules)
      : request_(request), host_(host), files_(files), surroundings_(surroundings),
        includes_(includes), modules_(modules) {}

  /// Call before the main file is opened. Decides whether this compile can have checkpoints.
  void prepare(clang::CompilerInstance& compiler);
  /// Call when the main file has its source locations, and nothing else has any.
  void attach(clang::CompilerInstance& compiler, clang::CodeGenAction& action);
  /// Call just before parsing, when everything else that follows the preprocessor is in place.
  void watch();
  /// Call after parsing. Ends the job if reserved locations show in a diagnostic or a module.
  void checkReservedLocations() const;

  uint64_t plainLocation(uint64_t raw) const { return rooms_.plainLocation(raw); }
  bool hasReservedLocations() const { return !rooms_.empty(); }
  Reuse reuse() const;

private:
  class Callbacks;

  /// Where a checkpoint is wanted: at the first safe point of `file` from `offset` on.
  struct Target {
    clang::FileID file;
    size_t offset;
  };

  void enterFile(clang::FileID file, bool isSystem);
  void planTargets(const Room& room);
  void reachSafePoint(clang::FileID file, size_t offset);
  bool canPark() const;
  void park(clang::FileID file, size_t offset, uint64_t parsed);
  void resume(CompileRequest request, const CheckpointPlace& place, uint64_t savedMicroseconds);
  void updateTimes();
  void swapIn(const RecordingFileSystem::ChangedFile& changed);
  bool hasHeaderEdits() const;

  CompileRequest& request_;
  CompileHost& host_;
  RecordingFileSystem& files_;
  Surroundings& surroundings_;
  const IncludeRecorder& includes_;
  const ModuleFolder& modules_;
  clang::CompilerInstance* compiler_ = nullptr; ///< Null if there are to be no checkpoints.
  clang::CodeGenAction* action_ = nullptr;
  Rooms rooms_;
  std::vector<Target> targets_;
  bool hadPlace_ = false;
  bool hasParked_ = false;
  uint64_t parsedAtLastCheckpoint_ = 0;
  FileTime startedAt_ = currentFileTime();
  Reuse reuse_{CheckpointUse::NoneYet};
};

} // namespace cairn
