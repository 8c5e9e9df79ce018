#include "frontend/recording_file_system.h"

#include "frontend/libc_watch.h"
#include "frontend/memory_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Errno.h>

#include <climits>

#include <unistd.h>

namespace cairn {
namespace {

/// As LLVM's own file system finds it.
std::string realPathOf(int fd, StringRef otherwise) {
  std::array<char, PATH_MAX> target;
  const ssize_t length =
      ::readlink(("/proc/self/fd/" + std::to_string(fd)).c_str(), target.data(), target.size());
  return length > 0 ? std::string(target.data(), length) : otherwise.str();
}

} // namespace

RecordingFileSystem::RecordingFileSystem(CompileHost& host)
    : ProxyFileSystem(llvm::vfs::getRealFileSystem()), host_(host) {}

llvm::ErrorOr<uint32_t> RecordingFileSystem::note(StringRef path,
                                                  const std::optional<FileStat>& status) {
  const std::error_code failure = llvm::errnoAsErrorCode();
  ++questionCount_;
  if (!status && (path.empty() || !meansAbsent(failure.value()))) {
    if (!path.empty())
      otherFacts_.missing(path, failure.value());
    return failure;
  }
  if (status && !status->isFolder() && !status->isRegular())
    host_.finish(Declined{});

  std::optional<uint32_t> number;
  if (status) {
    const auto [place, isNew] = numbers_.try_emplace(status->identity, nodes_.size());
    if (isNew)
      nodes_.push_back(std::make_unique<Node>(Node{*status}));
    number = place->second;
  }
  Answer& answer = answers_.try_emplace(path, Answer{number}).first->second;
  answer.isInput |= inCompilerProper_;
  if (answer.node != number)
    otherFacts_.spoil(BypassReason::InputChanged, path);
  return number ? llvm::ErrorOr<uint32_t>(*number) : failure;
}

llvm::ErrorOr<llvm::vfs::Status> RecordingFileSystem::status(const Twine& path) {
  const std::string name = path.str();
  const llvm::ErrorOr<uint32_t> number = note(name, statPath(name));
  if (!number)
    return number.getError();
  return makeStatus(name, *number, nodes_[*number]->status);
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
RecordingFileSystem::openFileForRead(const Twine& path) {
  const LibcWatch unwatched(nullptr);
  const std::string name = path.str();
  // These would be the worker's own, and merely opening a pipe would disturb its writer.
  if (isKernelPath(name))
    host_.finish(Declined{});
  if (const llvm::ErrorOr<uint32_t> found = note(name, statPath(name)); !found)
    return found.getError();
  const FileTime now = currentFileTime();
  const Fd file(::openat(AT_FDCWD, name.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const std::optional<FileStat> status = file ? statFd(file.get()) : std::nullopt;
  const llvm::ErrorOr<uint32_t> number = note(name, status);
  if (!number)
    return number.getError();

  Node& node = *nodes_[*number];
  if (status->isRegular()) {
    if (!node.buffer)
      read(file.get(), node, *status, now);
    answers_[name].wasRead = true;
  }
  std::string realPath = realPathOf(file.get(), name);
  // Clang uses an open file's real path for one thing: to warn if it differs in letter case.
  if (differsInCase(name, realPath))
    otherFacts_.observed(FactKind::RealPath, name);
  return makeMemoryFile(makeStatus(name, *number, node.status), std::move(realPath),
                        node.buffer ? node.buffer->text() : "");
}

void RecordingFileSystem::read(int fd, Node& node, const FileStat& status, FileTime seenAt) {
  const FileSystemKind system = fileSystemOf(fd);
  if (system == FileSystemKind::Virtual || status.size != node.status.size ||
      status.modified != node.status.modified)
    host_.finish(Declined{});
  node.buffer = std::make_unique<SourceBuffer>(status.size, roomy_);
  for (size_t have = 0; have < status.size;) {
    const ssize_t count =
        llvm::sys::RetryAfterSignal(-1, ::read, fd, node.buffer->data() + have, status.size - have);
    if (count <= 0)
      host_.finish(Declined{});
    have += count;
  }
  node.status = status;
  node.content = objectId(node.buffer->text());
  node.trusted = isTrustworthy(status, seenAt, system);
}

llvm::vfs::directory_iterator RecordingFileSystem::dir_begin(const Twine& folder,
                                                             std::error_code& code) {
  const LibcWatch unwatched(nullptr);
  if (const auto found = status(folder); found && found->isDirectory())
    otherFacts_.observed(FactKind::Listing, folder.str());
  return ProxyFileSystem::dir_begin(folder, code);
}

std::error_code RecordingFileSystem::getRealPath(const Twine& path,
                                                 llvm::SmallVectorImpl<char>& output) {
  const LibcWatch unwatched(nullptr);
  ++questionCount_;
  otherFacts_.observed(FactKind::RealPath, path.str());
  return ProxyFileSystem::getRealPath(path, output);
}

RecordingFileSystem::Node* RecordingFileSystem::findNode(llvm::sys::fs::UniqueID id) {
  return id.getDevice() == madeUpDevice && id.getFile() < nodes_.size() ? nodes_[id.getFile()].get()
                                                                        : nullptr;
}

void RecordingFileSystem::measure(StringRef path, Answer& answer, FactKind kind) {
  if (!answer.node || !nodes_[*answer.node]->status.isRegular() || answer.measured == kind)
    return;
  answer.measured = kind;
  otherFacts_.add({kind, path.str(), cairn::measure(kind, nodes_[*answer.node]->status)});
}

std::optional<FileStat> RecordingFileSystem::stamp(StringRef path) {
  if (!answers_.contains(path))
    std::ignore = note(path, statPath(path));
  const auto found = answers_.find(path);
  if (found == answers_.end() || !found->second.node)
    return std::nullopt;
  measure(path, found->second, FactKind::Stamp);
  return nodes_[*found->second.node]->status;
}

void RecordingFileSystem::stampAll() {
  for (auto& [path, answer] : answers_)
    if (answer.isInput)
      measure(path, answer, FactKind::Stamp);
}

void RecordingFileSystem::measureAll() {
  for (auto& [path, answer] : answers_)
    if (answer.isInput && answer.node && !nodes_[*answer.node]->buffer && !answer.measured)
      measure(path, answer, FactKind::Size);
}

std::variant<std::vector<RecordingFileSystem::ChangedFile>, Refusal>
RecordingFileSystem::refresh() {
  for (const Fact& fact : otherFacts_.facts())
    if (observe(fact.kind, fact.subject) != fact.value)
      return Refusal{CheckpointUse::InputChanged,
                     fact.subject.empty() ? nameOf(fact.kind).str() : fact.subject};

  numbers_.clear();
  std::vector<bool> seen(nodes_.size());
  std::vector<ChangedFile> changed;
  for (const auto& [path, answer] : answers_) {
    const std::optional<FileStat> status = statPath(path);
    const auto refusal = [&] { return Refusal{CheckpointUse::InputChanged, path.str()}; };
    if (!answer.node || !status) {
      if (answer.node || status || !meansAbsent(errno))
        return refusal();
      continue;
    }
    // Names of one file must still be names of one file, and of no other.
    const auto [place, isNew] = numbers_.try_emplace(status->identity, *answer.node);
    if (place->second != *answer.node || isNew == seen[*answer.node])
      return refusal();
    if (!isNew)
      continue;
    seen[*answer.node] = true;

    Node& node = *nodes_[*answer.node];
    if ((status->mode & S_IFMT) != (node.status.mode & S_IFMT))
      return refusal();
    // Clang may have noted the size of a file that it has yet to read.
    if (!node.buffer && status->isRegular() && status->size != node.status.size)
      return refusal();
    if (node.buffer && !(node.trusted && *status == node.status))
      if (!reread(path, *status, node, changed))
        return refusal();
    node.status = *status;
  }
  return changed;
}

bool RecordingFileSystem::reread(StringRef path, const FileStat& status, Node& node,
                                 std::vector<ChangedFile>& changed) {
  const FileTime now = currentFileTime();
  auto text = orNothing(readFile(path));
  if (!text || text->size() != status.size ||
      (status.changed != node.status.changed && isLinkInOtherCase(path)))
    return false;
  node.trusted = isTrustworthy(status, now, fileSystemOf(path));
  if (*text != node.buffer->text()) {
    node.content = objectId(*text);
    changed.push_back({&node, path.str(), std::move(*text)});
  }
  return true;
}

void RecordingFileSystem::report(Execution& execution, IncludeTree& tree) const {
  execution.facts = otherFacts_.facts();
  execution.spoiled = otherFacts_.spoiled();
  for (const auto& [path, answer] : answers_) {
    Fact& fact = execution.facts.emplace_back(Fact{FactKind::Absent, path.str()});
    if (!answer.node)
      continue;
    const Node& node = *nodes_[*answer.node];
    fact.identity = node.status.identity;
    fact.kind = node.status.isFolder() ? FactKind::Folder
                : answer.wasRead       ? FactKind::Content
                                       : FactKind::File;
    if (answer.wasRead)
      fact.value = node.content.digest;
    if (answer.isInput)
      tree.inputs.push_back(
          {path.str(), node.status.isFolder(),
           answer.wasRead ? std::optional(node.content) : std::nullopt, *answer.node,
           answer.measured ? node.status.size : 0,
           answer.measured == FactKind::Stamp ? node.status.modified / 1'000'000'000 : 0});
  }
  llvm::sort(tree.inputs, [](const auto& a, const auto& b) { return a.path < b.path; });
}

} // namespace cairn
