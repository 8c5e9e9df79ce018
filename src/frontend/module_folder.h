// Clang's module cache as the embedded compiler sees it: a folder that starts empty, and holds only
// the modules that this compile has asked for. The folder on disk is neither read nor written. What
// it holds depends on which commands ran before, and clang does not notice every change under it.
#pragma once

#include "frontend/host.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <deque>

namespace cairn {

class ModuleFolder {
public:
  explicit ModuleFolder(CompileHost& host) : host_(host) {}

  /// Hides the folder at `path`.
  void hide(std::string path) { place(std::move(path), /*isHidden=*/true); }
  /// Has the job declined as soon as it looks for a module in `path`.
  void forbid(std::string path) { place(std::move(path), /*isHidden=*/false); }
  bool isHidden() const { return isHidden_; }

  /// `disk` with this folder in it. It refers to this object.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
  over(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk);

  void add(LoadedModule module) { files_.push_back(std::move(module)); }
  /// How many modules were added before the one at `path`.
  std::optional<size_t> find(StringRef path) const;
  /// In the order in which they were added.
  std::vector<ImplicitModule> modules() const;

  /// Adds the folder and its files to a tree's inputs.
  void report(IncludeTree& tree) const;

private:
  class View;

  void place(std::string path, bool isHidden);

  CompileHost& host_;
  std::string path_;
  bool isHidden_ = false;
  std::deque<LoadedModule> files_; ///< Clang points into their bytes.
};

} // namespace cairn
