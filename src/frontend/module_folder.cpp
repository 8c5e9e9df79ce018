#include "frontend/module_folder.h"

#include "frontend/memory_file.h"

#include <llvm/Support/Path.h>

namespace cairn {
namespace {

/// For the folder; its files follow. The recording file system counts from zero.
constexpr uint32_t folderNumber = uint32_t{1} << 31;

} // namespace

class ModuleFolder::View : public llvm::vfs::ProxyFileSystem {
public:
  View(const ModuleFolder& folder, llvm::IntrusiveRefCntPtr<FileSystem> disk)
      : ProxyFileSystem(std::move(disk)), folder_(folder) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine& path) override {
    const std::string name = path.str();
    if (folder_.isHidden_ && name == folder_.path_)
      return makeStatus(name, folderNumber, {.mode = S_IFDIR | 0555U});
    if (!namesModule(name))
      return ProxyFileSystem::status(name);
    const std::optional<size_t> index = folder_.find(name);
    if (!index)
      return std::errc::no_such_file_or_directory;
    return makeStatus(name, folderNumber + 1 + *index,
                      {.mode = S_IFREG | 0444U, .size = folder_.files_[*index].bytes.size()});
  }

  bool exists(const Twine& path) override { return static_cast<bool>(status(path)); }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    const std::string name = path.str();
    if (!namesModule(name))
      return ProxyFileSystem::openFileForRead(name);
    const llvm::ErrorOr<llvm::vfs::Status> found = status(name);
    if (!found)
      return found.getError();
    return makeMemoryFile(*found, name, folder_.files_[*folder_.find(name)].bytes);
  }

private:
  bool namesModule(StringRef path) const {
    if (folder_.path_.empty() || !path.ends_with(".pcm") ||
        llvm::sys::path::parent_path(path) != folder_.path_)
      return false;
    if (!folder_.isHidden_)
      folder_.host_.finish(Declined{});
    return true;
  }

  const ModuleFolder& folder_;
};

void ModuleFolder::place(std::string path, bool isHidden) {
  path_ = std::move(path);
  isHidden_ = isHidden;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
ModuleFolder::over(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk) {
  return llvm::makeIntrusiveRefCnt<View>(*this, std::move(disk));
}

std::optional<size_t> ModuleFolder::find(StringRef path) const {
  const auto found =
      llvm::find_if(files_, [&](const LoadedModule& file) { return file.module.path == path; });
  return found != files_.end() ? std::optional<size_t>(found - files_.begin()) : std::nullopt;
}

std::vector<ImplicitModule> ModuleFolder::modules() const {
  std::vector<ImplicitModule> modules;
  modules.reserve(files_.size());
  for (const LoadedModule& file : files_)
    modules.push_back(file.module);
  return modules;
}

void ModuleFolder::report(IncludeTree& tree) const {
  if (files_.empty())
    return;
  uint32_t number = folderNumber;
  tree.inputs.push_back({.path = path_, .isFolder = true, .identity = number});
  for (const LoadedModule& file : files_)
    tree.inputs.push_back(
        {.path = file.module.path, .content = file.module.content, .identity = ++number});
  llvm::sort(tree.inputs, [](const auto& a, const auto& b) { return a.path < b.path; });
}

} // namespace cairn
