// The disk as the embedded compiler sees it. Each file is read once, and every answer given is
// recorded as a fact.
//
// Files are told apart by numbers of this file system's own, not by inode. An editor that saves by
// rename changes the inode, and a resumed compile must still know the file that it has open.
#pragma once

#include "frontend/host.h"
#include "frontend/source_buffer.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace cairn {

class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  /// A file or folder that was found, under however many names.
  struct Node {
    FileStat status;
    std::unique_ptr<SourceBuffer> buffer; ///< Once it has been read.
    ObjectId content;
    bool trusted = false; ///< Whether an equal `status` proves the same contents.
  };

  /// A file whose contents are no longer those that were read.
  struct ChangedFile {
    Node* node;
    std::string path;
    std::string text;
  };

  /// `host` is told to decline the job if it meets a pipe, a device or a file that will not hold
  /// still.
  explicit RecordingFileSystem(CompileHost& host);

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine& path) override;
  bool exists(const Twine& path) override { return static_cast<bool>(status(path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override;
  llvm::vfs::directory_iterator dir_begin(const Twine& folder, std::error_code& code) override;
  std::error_code getRealPath(const Twine& path, llvm::SmallVectorImpl<char>& output) override;

  /// Whether files read from now on get roomy buffers.
  void makeRoom(bool roomy) { roomy_ = roomy; }
  /// What clang's file manager calls `id`. Null for a file that is only in a module, or in memory.
  Node* findNode(llvm::sys::fs::UniqueID id);

  /// Looks `path` up, and makes its size and time a fact.
  std::optional<FileStat> stamp(StringRef path);
  /// The same for every file that the compiler proper has found.
  void stampAll();
  /// Makes a fact of the size of each such file that was neither read nor stamped.
  void measureAll();

  /// For what does not concern the state of a path.
  FactRecorder& otherFacts() { return otherFacts_; }
  /// It grows with every question.
  uint64_t questionCount() const { return questionCount_; }

  /// Asks every question again, in a process that resumes. Gives the files that were edited, or
  /// what else has changed.
  std::variant<std::vector<ChangedFile>, Refusal> refresh();

  /// From here on, what is found is an input of the compiler proper, not just of the driver.
  void beginCompilerProper() { inCompilerProper_ = true; }
  /// Fills in `facts`, `spoiled`, and the inputs of the include tree, which are sorted by path.
  void report(Execution& execution, IncludeTree& tree) const;

private:
  /// What was found at a path.
  struct Answer {
    std::optional<uint32_t> node; ///< Nothing if it is absent.
    bool wasRead = false;
    bool isInput = false;
    std::optional<FactKind> measured; ///< Size or Stamp.
  };

  llvm::ErrorOr<uint32_t> note(StringRef path, const std::optional<FileStat>& status);
  void read(int fd, Node& node, const FileStat& status, FileTime seenAt);
  void measure(StringRef path, Answer& answer, FactKind kind);
  bool reread(StringRef path, const FileStat& status, Node& node,
              std::vector<ChangedFile>& changed);

  CompileHost& host_;
  llvm::StringMap<Answer> answers_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::map<FileIdentity, uint32_t> numbers_;
  FactRecorder otherFacts_;
  uint64_t questionCount_ = 0;
  bool roomy_ = false;
  bool inCompilerProper_ = false;
};

} // namespace cairn
