// Tells when a file that the compiles read, or looked for, has been saved.
#pragma once

#include "job/fact_list.h"
#include "support/file.h"

#include <set>

namespace cairn::jit {

class Watcher {
public:
  static Expected<Watcher> create();

  /// Readable when something may have changed.
  int fd() const { return inotify_.get(); }

  // These give whether a folder is new to it, so that a change there may have been missed.
  bool addFile(const std::string& path);
  bool addFacts(const FactList& facts, const std::string& directory);
  /// For compiles whose facts are not known: any C or C++ file in or below the folder counts. Gives
  /// whether one has changed since that time.
  bool addTree(const std::string& folder, FileTime since);
  bool hasTrees() const { return isBroad_; }
  void forgetTrees() { isBroad_ = false; }

  /// Reads the events, up to a short pause in them. True if any is about such a file.
  bool takeChanges();

private:
  explicit Watcher(Fd inotify) : inotify_(std::move(inotify)) {}
  bool addName(StringRef path);
  int watch(const std::string& folder);

  Fd inotify_;
  std::set<int> folders_;
  std::set<std::pair<int, std::string>> names_; ///< By their folders' watches.
  std::set<Digest> followed_;                   ///< Lists of facts.
  bool isBroad_ = false;
};

} // namespace cairn::jit
