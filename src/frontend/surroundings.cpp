#include "frontend/surroundings.h"

#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <unistd.h>

namespace cairn {
namespace {

constexpr std::array streams{STDOUT_FILENO, STDERR_FILENO};

} // namespace

class Surroundings::MainOutput : public llvm::vfs::OutputFileImpl {
public:
  MainOutput(Surroundings& owner, StringRef path, WriteMode mode)
      : owner_(owner), path_(path), mode_(mode) {}

  llvm::raw_pwrite_stream& getOS() override { return stream_; }
  Error keep() override {
    owner_.mainOutputs_.push_back({path_, mode_, std::string(bytes_.str())});
    return Error::success();
  }
  Error discard() override {
    if (mode_ == WriteMode::InPlace)
      owner_.remove(path_);
    return Error::success();
  }

private:
  Surroundings& owner_;
  std::string path_;
  WriteMode mode_;
  llvm::SmallString<0> bytes_;
  llvm::raw_svector_ostream stream_{bytes_};
};

class Surroundings::Backend : public llvm::vfs::OutputBackend {
public:
  explicit Backend(Surroundings& owner) : owner_(owner) {}

private:
  llvm::IntrusiveRefCntPtr<OutputBackend> cloneImpl() const override {
    return owner_.makeOutputBackend();
  }

  Expected<std::unique_ptr<llvm::vfs::OutputFileImpl>>
  createFileImpl(StringRef path, std::optional<llvm::vfs::OutputConfig> config) override {
    const LibcWatch unwatched(nullptr);
    owner_.declineUnlessWritable(path);
    owner_.openedPath_ = path.str();
    const bool isAtomic = !config || config->getAtomicWrite();
    return std::make_unique<MainOutput>(owner_, path,
                                        isAtomic ? WriteMode::Replace : WriteMode::InPlace);
  }

  Surroundings& owner_;
};

template <class T> T Surroundings::orDecline(Expected<T> value) {
  if (!value)
    host_.finish(Declined{});
  return std::move(*value);
}

void Surroundings::enter(const CompileRequest& request) {
  if (::chdir(request.command.directory.c_str()) != 0 ||
      statPath(".").value_or(FileStat()).identity != request.directory)
    host_.finish(Declined{});

  environment_ = request.environment;
  isTerminal_ = request.display.isTerminal;
  environmentPointers_ = toArgv(environment_);
  environ = environmentPointers_.data();
  // Unless COLUMNS has a width, LLVM asks stdout, which is not the client's here.
  int columns = 0;
  environmentValue("COLUMNS").value_or("").ltrim().ltrim('+').consumeInteger(10, columns);
  if (isTerminal_ && columns <= 0)
    ::setenv("COLUMNS", std::to_string(request.display.columns).c_str(), /*replace=*/1);

  // A resumed compile opened its output for an earlier client.
  if (!openedPath_.empty())
    declineUnlessWritable(openedPath_);
}

void Surroundings::captureStreams() {
  for (const auto [stream, text] : llvm::zip_equal(streams, frozenStreams_)) {
    const Fd file = orDecline(memoryFile("stream"));
    if (llvm::errorToBool(writeAll(file.get(), text)) || ::dup2(file.get(), stream) < 0)
      host_.finish(Declined{});
  }
}

void Surroundings::freezeStreams() {
  for (auto [stream, text] : llvm::zip_equal(streams, frozenStreams_))
    text = orDecline(readAll(stream));
}

uint64_t Surroundings::printedBytes() const {
  return llvm::outs().tell() + statFd(STDERR_FILENO).value_or(FileStat()).size;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::OutputBackend> Surroundings::makeOutputBackend() {
  return llvm::makeIntrusiveRefCnt<Backend>(*this);
}

/// Clang would complain before parsing anything, and only the real one knows in which words.
void Surroundings::declineUnlessWritable(StringRef path) {
  const std::string folder =
      (llvm::sys::path::parent_path(path) + (path.contains('/') ? "/." : ".")).str();
  const bool hasClient = !environmentPointers_.empty();
  if (path == "-" || (hasClient && ::access(folder.c_str(), W_OK) != 0))
    host_.finish(Declined{});
}

void Surroundings::report(Execution& execution) {
  llvm::outs().flush();
  freezeStreams();
  execution.out = std::move(frozenStreams_[0]);
  execution.err = std::move(frozenStreams_[1]);
  execution.outputs = std::move(mainOutputs_);
  for (const auto& [path, bytes] : sideOutputs_) {
    const bool isReplaced =
        llvm::is_contained(replaced_, path) || llvm::is_contained(removed_, path);
    execution.outputs.push_back({path, isReplaced ? WriteMode::Replace : WriteMode::InPlace,
                                 orDecline(readAll(bytes.get()))});
    llvm::erase(removed_, path);
  }
  execution.removed = std::move(removed_);
}

int Surroundings::openForReading(StringRef path) {
  // LLVM reads it to name an ARM processor. The job records the processor itself.
  if (path == "/proc/cpuinfo")
    return ::openat(AT_FDCWD, "/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
  hasReadDirectly_ = true;
  const auto buffer = files_.getBufferForFile(path);
  if (!buffer) {
    errno = buffer.getError().value();
    return -1;
  }
  return orDecline(memoryFile("input", (*buffer)->getBuffer())).release();
}

int Surroundings::openForWriting(StringRef path, int flags) {
  const auto old = statPath(path);
  const bool startsEmpty = (flags & O_TRUNC) != 0 || llvm::is_contained(replaced_, path);
  const auto isSame = [&](const SideOutput& output) { return output.path == path; };
  if (!startsEmpty || (old && !old->isRegular()) || llvm::any_of(sideOutputs_, isSame))
    host_.finish(Declined{});
  sideOutputs_.push_back({path.str(), orDecline(memoryFile("output"))});
  return ::fcntl(sideOutputs_.back().bytes.get(), F_DUPFD_CLOEXEC, 0);
}

void Surroundings::remove(StringRef path) {
  llvm::erase_if(sideOutputs_, [&](const SideOutput& output) { return output.path == path; });
  removed_.emplace_back(path);
}

bool Surroundings::isTerminal(int fd) { return fd == STDERR_FILENO && isTerminal_; }

void Surroundings::lookingUp(StringRef path) {
  if (!path.starts_with("/proc/self/"))
    files_.exists(path);
}

void Surroundings::listing(StringRef path) {
  std::error_code ignored;
  files_.dir_begin(path, ignored);
}

void Surroundings::resolving(StringRef path) {
  llvm::SmallString<256> resolved;
  if (!path.starts_with("/proc/self/"))
    std::ignore = files_.getRealPath(path, resolved);
}

void Surroundings::readingVariable(StringRef name) {
  if (!isCommandVariable(name) && !isClangDisplayVariable(name))
    facts_.observed(FactKind::Variable, name);
}

void Surroundings::readingClock() {
  if (!std::exchange(clockIsExcused_, false))
    facts_.spoil(BypassReason::Clock, "the compiler read the clock");
}

} // namespace cairn
