#include "store/buffer.h"

#include <llvm/Support/MathExtras.h>

#include <sys/mman.h>

namespace cairn::store {
namespace {

constexpr size_t pageSize = 4 << 10;
constexpr size_t hugePageSize = 2 << 20;
constexpr size_t largeBuffer = hugePageSize / 2;

} // namespace

Expected<llvm::MutableArrayRef<char>> Buffer::first(size_t size) {
  // A range that has small pages in it gets no huge one, so a large buffer starts afresh.
  const bool isLarge = size >= largeBuffer;
  if (start_ == nullptr || size > mapped_) {
    const size_t wanted = isLarge ? llvm::alignTo(size + size / 4, hugePageSize) : largeBuffer;
    void* const start =
        ::mmap(nullptr, wanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
      return systemError("cannot find memory to read from the store");
    if (isLarge)
      ::madvise(start, wanted, MADV_HUGEPAGE);
    std::copy_n(start_, used_, static_cast<char*>(start));
    release();
    start_ = static_cast<char*>(start);
    mapped_ = wanted;
  }
  used_ = size;
  if (size > populated_ + 4 * pageSize) {
    // It is only advice, which older kernels refuse.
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
  mapped_ = populated_ = used_ = 0;
}

} // namespace cairn::store
