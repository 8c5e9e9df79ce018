// Helpers for unit tests.
#pragma once

#include "support/file.h"

#include <gtest/gtest.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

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
