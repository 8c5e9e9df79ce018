// Everything around the embedded compiler but the virtual file system: its directory, variables
// and terminal, the files that it writes, and what it reads behind the file system's back.
#pragma once

#include "frontend/host.h"
#include "frontend/libc_watch.h"

#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/VirtualOutputBackend.h>

namespace cairn {

class Surroundings final : public LibcWatcher {
public:
  /// Reads are passed on to `files`, and what is no file is recorded in `facts`.
  Surroundings(CompileHost& host, llvm::vfs::FileSystem& files, FactRecorder& facts)
      : host_(host), files_(files), facts_(facts) {}

  /// Makes this process look like the client's. Declines the job if it cannot.
  void enter(const CompileRequest& request);
  /// Gives this process a stdout and a stderr of its own, which start with what `freezeStreams`
  /// saw.
  void captureStreams();
  void freezeStreams();
  uint64_t printedBytes() const;

  /// For clang's main output.
  llvm::IntrusiveRefCntPtr<llvm::vfs::OutputBackend> makeOutputBackend();
  /// The real driver removes this file before anything writes it.
  void expectReplacement(StringRef path) { replaced_.emplace_back(path); }
  /// How many files but the main output have been opened for writing.
  size_t sideOutputCount() const { return sideOutputs_.size(); }

  /// The next reading of the clock is for a date that has been recorded as a fact.
  void excuseClock() { clockIsExcused_ = true; }
  /// Whether a file was read directly, as the assembler does along the search path.
  bool hasReadDirectly() const { return hasReadDirectly_; }

  /// Fills in the streams, `outputs` with the main one first, and `removed`.
  void report(Execution& execution);

  int openForReading(StringRef path) override;
  int openForWriting(StringRef path, int flags) override;
  void remove(StringRef path) override;
  bool isTerminal(int fd) override;
  void lookingUp(StringRef path) override;
  void listing(StringRef path) override;
  void resolving(StringRef path) override;
  void readingVariable(StringRef name) override;
  void readingClock() override;

private:
  class MainOutput;
  class Backend;

  struct SideOutput {
    std::string path;
    Fd bytes;
  };

  template <class T> T orDecline(Expected<T> value);
  void declineUnlessWritable(StringRef path);

  CompileHost& host_;
  llvm::vfs::FileSystem& files_;
  FactRecorder& facts_;
  std::vector<std::string> environment_;
  std::vector<char*> environmentPointers_;
  bool isTerminal_ = false;
  bool clockIsExcused_ = false;
  bool hasReadDirectly_ = false;
  std::array<std::string, 2> frozenStreams_;
  std::string openedPath_; ///< Of the main output.
  std::vector<OutputFile> mainOutputs_;
  std::vector<SideOutput> sideOutputs_;
  std::vector<std::string> replaced_;
  std::vector<std::string> removed_;
};

} // namespace cairn
