// Follows the preprocessor: builds the include tree, and records the inputs that are not files.
#pragma once

#include "frontend/recording_file_system.h"
#include "frontend/surroundings.h"

#include <llvm/ADT/DenseMap.h>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cairn {

class IncludeRecorder {
public:
  IncludeRecorder(CompileHost& host, RecordingFileSystem& files, Surroundings& surroundings)
      : host_(host), files_(files), surroundings_(surroundings) {}

  void attach(clang::Preprocessor& preprocessor);

  /// How often the preprocessor has taken this file's text.
  uint32_t timesConsumed(const RecordingFileSystem::Node& node) const {
    return timesConsumed_.lookup(&node);
  }
  /// The texts of the files entered that are not system headers.
  std::vector<StringRef> projectTexts() const;

  /// Adds the nodes to a tree that has its inputs.
  void report(IncludeTree& tree) const;
  std::vector<std::string> searchedNames() const;

private:
  class Callbacks;

  struct Event {
    IncludeTree::Node node;
    std::string path; ///< Empty if nothing was found.
  };

  CompileHost& host_;
  RecordingFileSystem& files_;
  Surroundings& surroundings_;
  std::vector<Event> events_;
  llvm::DenseMap<const RecordingFileSystem::Node*, uint32_t> timesConsumed_;
  std::vector<const RecordingFileSystem::Node*> projectFiles_;
};

} // namespace cairn
