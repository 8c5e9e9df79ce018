#include "frontend/source_buffer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace cairn {
namespace {

constexpr size_t roomStep = 65536;
/// The lexer's vector loops may read a little past the zero.
constexpr size_t tailBytes = 16;

} // namespace

SourceBuffer::SourceBuffer(size_t size, bool roomy)
    : size_(size),
      capacity_(roomy ? llvm::alignTo(size + std::max(roomStep, size / 4), roomStep) : size),
      roomy_(roomy), bytes_(std::make_unique_for_overwrite<char[]>(capacity_ + tailBytes)) {
  bytes_[size_] = '\0';
}

void SourceBuffer::replace(StringRef text) {
  *llvm::copy(text, bytes_.get()) = '\0';
  size_ = text.size();
}

} // namespace cairn
