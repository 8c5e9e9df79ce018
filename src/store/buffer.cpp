#include "store/buffer.h"

#include <llvm/Support/MathExtras.h>

#include <sys/mman.h>

namespace cairn::store {
namespace {

constexpr size_t pageSize = 4 << 10;
constexpr size_t hugePageSize = 2 << 20;

} // namespace

Expected<llvm::MutableArrayRef<char>> Buffer::first(size_t size) {
  if (size > mapped_ || start_ == nullptr) {
    const size_t wanted = llvm::alignTo(size + 1, hugePageSize);
    void* const start = start_ == nullptr ? ::mmap(nullptr, wanted, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                          : ::mremap(start_, mapped_, wanted, MREMAP_MAYMOVE);
    if (start == MAP_FAILED)
      return systemError("cannot find memory to read from the store");
    start_ = static_cast<char*>(start);
    mapped_ = wanted;
  }
  if (size > populated_ + 4 * pageSize) {
    // Both are only advice, which older kernels refuse.
    if (size >= hugePageSize / 2)
      ::madvise(start_, mapped_, MADV_HUGEPAGE);
    const size_t end = llvm::alignTo(size, pageSize);
    ::madvise(start_ + populated_, end - populated_, MADV_POPULATE_WRITE);
    populated_ = end;
  }
  return llvm::MutableArrayRef(start_, size);
}

void Buffer::release() {
  if (start_ != nullptr)
    ::munmap(start_, mapped_);
  start_ = nullptr;
  mapped_ = populated_ = 0;
}

} // namespace cairn::store
