#include "trace/inputs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace cairn {
namespace {

/// `#pragma GCC dependency` compares modification times, which no call shows.
bool comparesTimes(StringRef text) {
  constexpr StringRef word = "dependency";
  for (size_t at = text.find(word); at != StringRef::npos; at = text.find(word, at + 1)) {
    const StringRef before = text.take_front(at).rtrim(" \t\r\n\\");
    if (before.ends_with("GCC") || before.ends_with("clang"))
      return true;
  }
  return false;
}

/// Reading these again to look for that pragma would cost more than all the rest of a trace.
bool isSystemOrPrecompiled(StringRef path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
         path.ends_with(".gch") || path.ends_with(".pch");
}

class InputRecorder {
public:
  InputRecorder(const Task& task, Stage stage, FileTime startedAt, FactRecorder& recorder)
      : task_(task), compiles_(stage == Stage::Compile), startedAt_(startedAt), recorder_(recorder),
        responseFiles_(responseFilesOf(task)),
        comparesTimes_(llvm::any_of(task.command.arguments, comparesTimes)) {}

  void record(const Event& event) {
    if (event.call == Call::LocalTime)
      recorder_.spoil(BypassReason::Clock, "__DATE__, __TIME__ or __TIMESTAMP__");
    else if (event.call == Call::Load && compiles_)
      recorder_.spoil(BypassReason::Plugin, event.path);
    else if (event.call == Call::Load && event.path.contains('/'))
      recorder_.lookUp(event.path); // The LTO plugin. Once loaded, it is a Library too.
    else if (event.call == Call::Unmodelled)
      recorder_.spoil(BypassReason::UntrackedInput, "the compiler used " + event.path);
    else if (event.looksUp())
      lookUp(event);
  }

  void finish() {
    if (compiles_)
      recordTimestamps();
    if (task_.command.responseFiles == Digest{})
      return;
    const auto again = orNothing(captureCommand(task_.command.program, task_.givenArguments));
    if (!again || again->responseFiles != task_.command.responseFiles)
      recorder_.spoil(BypassReason::InputChanged, "a response file");
  }

private:
  struct Input {
    FileStat status;
    std::optional<uint64_t> fingerprint;
    ObjectId content;
  };

  void lookUp(const Event& event) {
    const StringRef path = event.path;
    sourceWasOpened_ |= event.reads() && path == task_.plan.source;
    if (isKernelPath(path))
      return recorder_.spoil(BypassReason::UntrackedInput, path);
    const bool isNoLink = event.call == Call::ReadLink && event.error == EINVAL;
    if (event.failed() && !isNoLink)
      return recorder_.missing(path, event.error);
    if (event.call == Call::RealPath)
      return recorder_.add({FactKind::RealPath, path.str(), Digest::of(event.other)});
    if (event.call == Call::ReadLink || S_ISLNK(event.status.mode))
      return recorder_.observed(FactKind::RealPath, path);

    // The key has a response file's bytes. A fact would add its name, which is often temporary.
    const bool isInKey =
        event.process == 0 && !sourceWasOpened_ && responseFiles_.contains(event.status.identity);
    if (event.reads() && event.status.isRegular()) {
      if (const auto content = contentOf(event); content && !isInKey)
        recorder_.read(path, event.status, *content);
    } else if (!isInKey) {
      recorder_.present(path, event.status);
    }
    if (event.status.isRegular() && !isInKey)
      files_.try_emplace(path, event.status);
    if (event.call == Call::List)
      list(event);
  }

  void list(const Event& event) {
    recorder_.observed(FactKind::Listing, event.path);
    if (!event.status.isSettled(startedAt_) || statPath(event.path) != event.status)
      recorder_.spoil(BypassReason::InputChanged, event.path);
  }

  /// Nothing, and a spoiled result, unless the file still is what the compiler opened.
  std::optional<ObjectId> contentOf(const Event& event) {
    auto known = inputs_.find(event.path);
    if (known == inputs_.end())
      if (const std::optional<Input> input = examine(event))
        known = inputs_.try_emplace(event.path, *input).first;
    if (known != inputs_.end() && known->second.status == event.status &&
        (event.status.isSettled(startedAt_) ||
         (event.fingerprint && event.fingerprint == known->second.fingerprint)))
      return known->second.content;
    recorder_.spoil(fileSystemOf(event.path) == FileSystemKind::Virtual
                        ? BypassReason::UntrackedInput
                        : BypassReason::InputChanged,
                    event.path);
    return std::nullopt;
  }

  std::optional<Input> examine(const Event& event) {
    const bool settled = event.status.isSettled(startedAt_);
    std::optional<std::string> bytes;
    if (!settled || (compiles_ && !isSystemOrPrecompiled(event.path))) {
      bytes = orNothing(readFile(event.path));
      if (!bytes)
        return std::nullopt;
      comparesTimes_ = comparesTimes_ || (compiles_ && comparesTimes(*bytes));
    }
    if (settled) {
      const auto digest =
          orNothing(task_.digests.of(event.path, statPath(event.path).value_or(FileStat())));
      return digest ? std::optional<Input>({digest->status, {}, digest->content}) : std::nullopt;
    }
    // The id and the fingerprint must be of one and the same reading.
    const auto status = statPath(event.path);
    if (!status || status->size != bytes->size())
      return std::nullopt;
    Fingerprint fingerprint;
    fingerprint.add(bytes->data(), bytes->size());
    return Input{*status, fingerprint.value(), objectId(*bytes)};
  }

  void recordTimestamp(StringRef path, const FileStat& status) {
    recorder_.observed(FactKind::Timestamp, path);
    if (statPath(path) != status)
      recorder_.spoil(BypassReason::InputChanged, path);
  }

  void recordTimestamps() {
    if (comparesTimes_)
      for (const auto& [path, status] : files_)
        recordTimestamp(path, status);
    if (task_.plan.family != CompilerFamily::Gcc)
      return;
    // To `#pragma once` and `#import`, two files with equal bytes are one if their times are equal
    // too (has_unique_contents in libcpp/files.cc).
    std::map<ObjectId, std::set<FileIdentity>> copies;
    for (const auto& [path, input] : inputs_)
      copies[input.content].insert(input.status.identity);
    for (const auto& [path, input] : inputs_)
      if (copies[input.content].size() > 1)
        recordTimestamp(path, input.status);
  }

  const Task& task_;
  bool compiles_;
  FileTime startedAt_;
  FactRecorder& recorder_;
  std::set<FileIdentity> responseFiles_;
  llvm::StringMap<FileStat> files_; ///< Every regular file that was found.
  llvm::StringMap<Input> inputs_;   ///< Those that were opened.
  bool sourceWasOpened_ = false;
  bool comparesTimes_;
};

} // namespace

std::set<FileIdentity> responseFilesOf(const Task& task) {
  std::set<FileIdentity> files;
  for (StringRef argument : task.givenArguments)
    if (const auto status = argument.consume_front("@") ? statPath(argument) : std::nullopt)
      files.insert(status->identity);
  return files;
}

void recordInputs(ArrayRef<Event> events, const Task& task, Stage stage, FileTime startedAt,
                  FactRecorder& recorder) {
  InputRecorder inputs(task, stage, startedAt, recorder);
  for (const Event& event : events)
    inputs.record(event);
  inputs.finish();
}

} // namespace cairn
