// JITLink's memory, on a board. Code goes where the resident can unwind it.
#pragma once

#include "runtime/host.h"
#include "support/error.h"

#include <llvm/ExecutionEngine/JITLink/JITLinkMemoryManager.h>

#include <map>

namespace cairn::jit {

/// Hands out the addresses of one area.
class Arena {
public:
  explicit Arena(runtime::Range area) : free_{{area.start, area.end}} {}

  Expected<runtime::Range> take(uint64_t size, uint64_t alignment);
  void giveBack(runtime::Range range);

private:
  std::map<uint64_t, uint64_t> free_; ///< Ends by starts.
};

class BoardMemory final : public llvm::jitlink::JITLinkMemoryManager {
public:
  explicit BoardMemory(runtime::Board& board) : board_(board) {}

  void allocate(const llvm::jitlink::JITLinkDylib* library, llvm::jitlink::LinkGraph& graph,
                OnAllocatedFunction done) override;
  void deallocate(std::vector<FinalizedAlloc> allocations, OnDeallocatedFunction done) override;

  /// All the code that was linked together with the code at `address`.
  runtime::Range codeAround(uint64_t address) const;

private:
  class Pending;
  struct Allocation {
    runtime::Range code{};
    runtime::Range constants{};
  };

  void release(const Allocation& allocation);

  runtime::Board& board_;
  Arena code_{runtime::area::code};
  Arena constants_{runtime::area::constants};
  // These are never given back, since the compiler cannot reach what the program has written.
  Arena zeros_{runtime::area::zeros};
  Arena data_{runtime::area::data};
  std::map<uint64_t, Allocation> allocations_; ///< By the start of their code.
};

} // namespace cairn::jit
