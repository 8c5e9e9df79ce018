// Paths are matched as they are spelled, since the compiler asks what it asked before. That is how
// symbolic links and `..` keep their meaning with no folders to walk.
#include "frontend/replay_file_system.h"

#include "frontend/memory_file.h"

namespace cairn {
namespace {

class ReplayFileSystem : public llvm::vfs::FileSystem {
public:
  explicit ReplayFileSystem(const ReplayRequest& request) : request_(request) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine& path) override {
    const auto index = request_.tree.findInput(path.str());
    if (!index)
      return std::errc::no_such_file_or_directory;
    const IncludeTree::Input& input = request_.tree.inputs[*index];
    const FileStat made{.mode = input.isFolder ? S_IFDIR | 0555U : S_IFREG | 0444U,
                        .size = textOf(input).size()};
    return makeStatus(path, input.identity, made);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    llvm::ErrorOr<llvm::vfs::Status> found = status(path);
    if (!found)
      return found.getError();
    return makeMemoryFile(*found, path.str(),
                          textOf(request_.tree.inputs[*request_.tree.findInput(path.str())]));
  }

  llvm::vfs::directory_iterator dir_begin(const Twine&, std::error_code& code) override {
    code = std::make_error_code(std::errc::no_such_file_or_directory);
    return {};
  }

  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    return request_.directory;
  }
  std::error_code setCurrentWorkingDirectory(const Twine&) override {
    return std::make_error_code(std::errc::operation_not_permitted);
  }

private:
  /// The file may have been read under another of its names.
  StringRef textOf(const IncludeTree::Input& wanted) const {
    for (const auto [input, text] : llvm::zip_equal(request_.tree.inputs, request_.contents))
      if (input.identity == wanted.identity && input.content)
        return text;
    return "";
  }

  const ReplayRequest& request_;
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeReplayFileSystem(const ReplayRequest& request) {
  return llvm::makeIntrusiveRefCnt<ReplayFileSystem>(request);
}

} // namespace cairn
