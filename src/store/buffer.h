// Memory for images. Faulting a page in costs more than decoding it, so a buffer keeps its pages
// from one image to the next, and asks for new ones all at once.
#pragma once

#include "support/error.h"

namespace cairn::store {

class Buffer {
public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  /// The first `size` bytes, which keep what the last call's held but may have moved.
  Expected<llvm::MutableArrayRef<char>> first(size_t size);
  size_t capacity() const { return mapped_; }
  void release();

private:
  char* start_ = nullptr;
  size_t mapped_ = 0;
  size_t used_ = 0;
  size_t populated_ = 0;
};

} // namespace cairn::store
