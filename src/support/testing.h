// Helpers for unit tests.
#pragma once

#include "support/file.h"

#include <gtest/gtest.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <random>
#include <stdexcept>

namespace cairn {

/// Ends the test if `error` is a failure.
inline void must(Error error) {
  if (error)
    throw std::runtime_error(llvm::toString(std::move(error)));
}

template <class T> T must(Expected<T> value) {
  must(value.takeError());
  return std::move(*value);
}

/// The failure's message, or "" for a success.
template <class T> std::string failureOf(Expected<T> value) {
  return llvm::toString(value.takeError());
}

/// The same sequence in every run, so that a failure can be repeated.
inline std::mt19937_64 seeded(uint64_t seed) { return std::mt19937_64(seed); }

/// Bytes that do not compress.
inline std::string noise(uint64_t seed, size_t size) {
  std::mt19937_64 random(seed);
  std::vector<uint64_t> words(size / 8 + 1);
  for (uint64_t& word : words)
    word = random();
  return {reinterpret_cast<const char*>(words.data()), size};
}

/// A fresh folder that goes with this object.
class ScratchFolder {
public:
  ScratchFolder() {
    must(llvm::errorCodeToError(llvm::sys::fs::createUniqueDirectory("cairn-test", root_)));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::ignore = llvm::sys::fs::remove_directories(root_); }

  std::string path(const Twine& name) const { return (root_ + "/" + name).str(); }

  /// Writes a file, with the folders above it, and gives its path.
  std::string put(const Twine& name, StringRef bytes) const {
    std::string file = path(name);
    must(llvm::errorCodeToError(
        llvm::sys::fs::create_directories(llvm::sys::path::parent_path(file))));
    must(writeAll(must(openFile(file, O_WRONLY | O_CREAT | O_TRUNC)).get(), bytes));
    return file;
  }

private:
  llvm::SmallString<128> root_;
};

} // namespace cairn
