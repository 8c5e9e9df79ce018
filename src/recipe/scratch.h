// Where a program is built again: folders for passing files, and the directories of its commands.
#pragma once

#include "support/file.h"

namespace cairn {

/// The folder, inside the store's, that holds all passing files.
std::string workFolderOf(const std::string& storeFolder);

/// A private folder that is removed with this object. It is locked while in use, so one that a
/// killed process left is removed by the next to end.
class Scratch {
public:
  static Expected<Scratch> create(const std::string& storeFolder);
  /// Takes over a folder from another process, which passed on its `lock`.
  Scratch(std::string path, Fd lock) : path_(std::move(path)), lock_(std::move(lock)) {}
  Scratch(Scratch&&) = default;
  ~Scratch();

  const std::string& path() const { return path_; }
  int lock() const { return lock_.get(); }
  /// Leaves the folder to whoever else has its lock.
  void release() { lock_.reset(); }

private:
  std::string path_;
  Fd lock_;
};

/// Makes `directory` the working directory for as long as this object lives.
class Visit {
public:
  static Expected<Visit> to(const std::string& directory);
  Visit(Visit&&) = default;
  ~Visit();

private:
  explicit Visit(Fd origin) : origin_(std::move(origin)) {}

  Fd origin_;
};

} // namespace cairn
