// The memory that holds a source file for the embedded compiler.
#pragma once

#include "support/error.h"

#include <memory>

namespace cairn {

/// A file's bytes, followed by a zero for the lexer. They never move, so that a resumed compile
/// can put an edited text in their place under every pointer that clang holds.
class SourceBuffer {
public:
  /// With `roomy`, the text can later grow by a quarter, and by at least 64 KiB.
  SourceBuffer(size_t size, bool roomy);

  StringRef text() const { return {bytes_.get(), size_}; }
  char* data() { return bytes_.get(); }
  /// The longest text that fits. Small edits leave a roomy buffer's capacity as it was.
  size_t capacity() const { return capacity_; }
  bool isRoomy() const { return roomy_; }
  void replace(StringRef text);

private:
  size_t size_;
  size_t capacity_;
  bool roomy_;
  std::unique_ptr<char[]> bytes_;
};

} // namespace cairn
