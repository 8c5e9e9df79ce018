// Paths are matched as they are spelled, since the compiler asks what it asked before. That is how
// symbolic links and `..` keep their meaning with no folders to walk.
#include "frontend/replay_file_system.h"

#include "frontend/memory_file.h"

#include <llvm/Support/Path.h>

namespace cairn {
namespace {

class Listing : public llvm::vfs::detail::DirIterImpl {
public:
  Listing(ArrayRef<IncludeTree::Input> inputs, std::string folder)
      : rest_(inputs), folder_(std::move(folder)) {
    advance();
  }

  std::error_code increment() override {
    advance();
    return {};
  }

private:
  void advance() {
    using llvm::sys::fs::file_type;
    rest_ = rest_.drop_until([&](const IncludeTree::Input& input) {
      return llvm::sys::path::parent_path(input.path) == folder_;
    });
    CurrentEntry = {};
    if (rest_.empty())
      return;
    const IncludeTree::Input& input = rest_.consume_front();
    CurrentEntry = {input.path,
                    input.isFolder ? file_type::directory_file : file_type::regular_file};
  }

  ArrayRef<IncludeTree::Input> rest_;
  std::string folder_;
};

class ReplayFileSystem : public llvm::vfs::FileSystem {
public:
  explicit ReplayFileSystem(const ReplayRequest& request) : request_(request) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine& path) override {
    const auto index = request_.tree.findInput(path.str());
    if (!index)
      return std::errc::no_such_file_or_directory;
    const IncludeTree::Input& input = request_.tree.inputs[*index];
    const FileStat made{.mode = input.isFolder ? S_IFDIR | 0555U : S_IFREG | 0444U,
                        .size = input.size != 0 ? input.size : textOf(input).size(),
                        .modified = input.modified * 1'000'000'000};
    return makeStatus(path, input.identity, made);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    llvm::ErrorOr<llvm::vfs::Status> found = status(path);
    if (!found)
      return found.getError();
    return makeMemoryFile(*found, path.str(),
                          textOf(request_.tree.inputs[*request_.tree.findInput(path.str())]));
  }

  /// For a module's umbrella folder.
  llvm::vfs::directory_iterator dir_begin(const Twine& folder, std::error_code& code) override {
    code = status(folder).getError();
    return {std::make_shared<Listing>(request_.tree.inputs, folder.str())};
  }

  /// An implicit module is named after its map's real path. Links are not known here, so behind one
  /// the module is not found, and the job is declined.
  std::error_code getRealPath(const Twine& path, llvm::SmallVectorImpl<char>& output) override {
    output.clear();
    path.toVector(output);
    const std::error_code code = makeAbsolute(output);
    llvm::sys::path::remove_dots(output, /*remove_dot_dot=*/true);
    return code;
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
