// Helpers for the store's tests.
#pragma once

#include "store/store.h"
#include "support/testing.h"

#include <filesystem>

#include <sys/wait.h>
#include <unistd.h>

namespace cairn {

/// Bytes that compress well.
inline std::string prose(uint64_t seed, size_t size) {
  const std::string phrase = noise(seed, 97);
  std::string text;
  while (text.size() < size)
    text += phrase + std::to_string(text.size());
  text.resize(size);
  return text;
}

inline ActionKey actionKey(uint64_t number) { return {Hasher("action").add(number).finish()}; }
inline HintKey hintKey(uint64_t number) { return {Hasher("hint").add(number).finish()}; }

/// What a job leaves: an entry that leads to a summary, which leads to an output of its own and to
/// a source that it shares with other results. All of it follows from its number and size.
struct SampleResult {
  enum class State : uint8_t { Whole, Absent, Incomplete, Broken, Wrong };

  explicit SampleResult(uint64_t number, size_t size = 2000) : key(actionKey(number)) {
    source = batch.add(ObjectKind::Source, {{}, prose(number % 7, 900)});
    output = batch.add(ObjectKind::Output, {{}, noise(number, size)});
    const ObjectId summary =
        batch.add(ObjectKind::Metadata, {{source, output}, std::to_string(number)});
    batch.entries.push_back({key, {{summary}, "entry " + std::to_string(number)}});
    batch.hints.push_back({hintKey(number), noise(number, 100)});
  }

  State stateIn(Store& store) const {
    if (const auto hint = store.hint(batch.hints[0].key); hint && *hint != batch.hints[0].bytes)
      return State::Wrong;
    State state = compare(store.find(key), batch.entries[0].value, State::Absent);
    if (state == State::Absent)
      return state;
    for (const Batch::NewObject& object : batch.objects)
      state = std::max(state, compare(store.load(object.id), object.object, State::Incomplete));
    return state;
  }
  bool isWholeIn(Store& store) const { return stateIn(store) == State::Whole; }

  ActionKey key;
  ObjectId source;
  ObjectId output;
  Batch batch;

private:
  static State compare(Expected<std::optional<Object>> found, const Object& wanted, State absent) {
    const auto value = orNothing(std::move(found));
    if (!value)
      return State::Broken;
    if (!*value)
      return absent;
    return **value == wanted ? State::Whole : State::Wrong;
  }
};

/// Runs `body` in a new process, whose exit status says whether it returned true.
template <class Body> pid_t startChild(Body body) {
  const pid_t child = ::fork();
  if (child != 0)
    return child;
  try {
    ::_exit(body() ? 0 : 1);
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "%s\n", exception.what());
    ::_exit(2);
  }
}

/// The status as waitpid gives it.
inline int finishChild(pid_t child, int options = 0) {
  int status = -1;
  ::waitpid(child, &status, options);
  return status;
}

class StoreFixture : public testing::Test {
protected:
  using State = SampleResult::State;

  std::unique_ptr<Store> open(uint64_t maxBytes = 0) const {
    return must(Store::open(root, maxBytes));
  }
  std::string dataFile(const std::string& name) const { return root + "/cairn.store/" + name; }

  /// The files below `folder`, sorted.
  static std::vector<std::string> filesIn(const std::string& folder) {
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
      if (entry.is_regular_file())
        files.push_back(entry.path());
    std::ranges::sort(files);
    return files;
  }
  std::vector<std::string> packFiles() const { return filesIn(dataFile("packs")); }
  uint64_t bytesOnDisk() const {
    uint64_t total = 0;
    for (const std::string& file : filesIn(root))
      total += std::filesystem::file_size(file);
    return total;
  }

  /// Changes a file in place.
  static void patch(const std::string& path, uint64_t offset, StringRef bytes) {
    const Fd fd = must(openFile(path, O_WRONLY | O_CREAT));
    ::lseek(fd.get(), static_cast<off_t>(offset), SEEK_SET);
    must(writeAll(fd.get(), bytes));
  }
  static void flip(const std::string& path, uint64_t offset, uint8_t mask = 0xFF) {
    patch(path, offset, std::string(1, static_cast<char>(must(readFile(path)).at(offset) ^ mask)));
  }

  static void fill(Store& store, uint64_t count, size_t size = 2000) {
    for (uint64_t number = 0; number < count; ++number)
      must(store.commit(SampleResult(number, size).batch));
  }
  static uint64_t countWhole(Store& store, uint64_t count, size_t size = 2000) {
    uint64_t whole = 0;
    for (uint64_t number = 0; number < count; ++number)
      whole += SampleResult(number, size).isWholeIn(store) ? 1 : 0;
    return whole;
  }

  ScratchFolder scratch;
  std::string root = scratch.path("store");
};

} // namespace cairn
