#include "frontend/memory_file.h"

namespace cairn {
namespace {

class MemoryFile : public llvm::vfs::File {
public:
  MemoryFile(llvm::vfs::Status status, std::string realPath, StringRef text)
      : status_(std::move(status)), realPath_(std::move(realPath)), text_(text) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::string> getName() override { return realPath_; }
  std::error_code close() override { return {}; }

  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const Twine& name, int64_t size,
                                                               bool, bool) override {
    // `#embed` with a limit asks for a part.
    if (size >= 0 && static_cast<size_t>(size) < text_.size())
      return llvm::MemoryBuffer::getMemBufferCopy(text_.take_front(size), name);
    return llvm::MemoryBuffer::getMemBuffer(text_, name.str());
  }

private:
  llvm::vfs::Status status_;
  std::string realPath_;
  StringRef text_;
};

} // namespace

llvm::vfs::Status makeStatus(const Twine& path, uint32_t number, const FileStat& status) {
  using llvm::sys::fs::file_type;
  return {path,
          {madeUpDevice, number},
          llvm::sys::TimePoint<>(std::chrono::nanoseconds(status.modified)),
          /*User=*/0,
          /*Group=*/0,
          status.size,
          status.isFolder() ? file_type::directory_file : file_type::regular_file,
          static_cast<llvm::sys::fs::perms>(status.mode & 0777)};
}

std::unique_ptr<llvm::vfs::File> makeMemoryFile(llvm::vfs::Status status, std::string realPath,
                                                StringRef text) {
  return std::make_unique<MemoryFile>(std::move(status), std::move(realPath), text);
}

} // namespace cairn
