#include "jit/board_memory.h"

#include "support/bytes.h"

#include <llvm/ExecutionEngine/JITLink/JITLink.h>

namespace cairn::jit {
namespace {

using llvm::jitlink::Block;
using llvm::jitlink::LinkGraph;
using runtime::codeGranule;
using runtime::Range;

/// Gives each block an address, in their order in the object.
Expected<Range> place(std::vector<Block*>& blocks, Arena& arena, uint64_t granule) {
  llvm::sort(blocks, [](const Block* left, const Block* right) {
    return std::pair(left->getSection().getOrdinal(), left->getAddress()) <
           std::pair(right->getSection().getOrdinal(), right->getAddress());
  });
  uint64_t size = 0, alignment = granule;
  for (Block* block : blocks) {
    block->setAddress(llvm::jitlink::alignToBlock(llvm::orc::ExecutorAddr(size), *block));
    size = block->getAddress().getValue() + block->getSize();
    alignment = std::max(alignment, block->getAlignment());
  }
  CAIRN_ASSIGN(const Range range, arena.take(llvm::alignTo(size, granule), alignment));
  for (Block* block : blocks)
    block->setAddress(block->getAddress() + range.start);
  return range;
}

std::string contentsOf(ArrayRef<Block*> blocks, Range range) {
  std::string bytes(range.size(), '\0');
  for (const Block* block : blocks)
    if (!block->isZeroFill())
      llvm::copy(block->getContent(),
                 bytes.data() + (block->getAddress().getValue() - range.start));
  return bytes;
}

/// JITLink makes a function keep its entry in .eh_frame alive. A unit has one function.
runtime::Frame frameOf(ArrayRef<Block*> code) {
  for (const Block* block : code)
    for (const llvm::jitlink::Edge& edge : block->edges())
      if (edge.getKind() == llvm::jitlink::Edge::KeepAlive)
        return {static_cast<uint32_t>(edge.getTarget().getAddress().getValue()),
                static_cast<uint32_t>(block->getAddress().getValue())};
  return {};
}

} // namespace

Expected<Range> Arena::take(uint64_t size, uint64_t alignment) {
  if (size == 0)
    return Range{};
  for (const auto [start, end] : free_) {
    const Range taken{llvm::alignTo(start, alignment), llvm::alignTo(start, alignment) + size};
    if (taken.end > end)
      continue;
    free_.erase(start);
    giveBack({start, taken.start});
    giveBack({taken.end, end});
    return taken;
  }
  return makeError("there is no more room for its code and new data");
}

void Arena::giveBack(Range range) {
  if (range.size() == 0)
    return;
  if (const auto next = free_.extract(range.end))
    range.end = next.mapped();
  const auto after = free_.lower_bound(range.start);
  if (after != free_.begin() && std::prev(after)->second == range.start)
    std::prev(after)->second = range.end;
  else
    free_[range.start] = range.end;
}

class BoardMemory::Pending final : public InFlightAlloc {
public:
  explicit Pending(BoardMemory& memory) : memory_(memory) {}

  Error layOut(LinkGraph& graph) {
    std::vector<Block*> variables;
    for (Block* block : graph.blocks()) {
      const llvm::jitlink::Section& section = block->getSection();
      const auto allows = [&](llvm::orc::MemProt use) {
        return (llvm::to_underlying(section.getMemProt()) & llvm::to_underlying(use)) != 0;
      };
      if (section.getMemLifetime() == llvm::orc::MemLifetime::NoAlloc)
        continue;
      if (allows(llvm::orc::MemProt::Write) && block->isZeroFill()) {
        variables.push_back(block);
        continue;
      }
      // Other data is writable only for its relocations.
      if (section.getName() == ".data")
        data_.push_back(block);
      else
        (allows(llvm::orc::MemProt::Exec) ? code_ : constants_).push_back(block);
      if (!block->isZeroFill())
        std::ignore = block->getMutableContent(graph);
    }
    CAIRN_TRY(place(variables, memory_.zeros_, sizeof(uint32_t)).takeError());
    const uint64_t largestPage = graph.getTargetTriple().isX86() ? 0x1000 : 0x10000;
    CAIRN_ASSIGN(dataRange_, place(data_, memory_.data_, largestPage));
    CAIRN_ASSIGN(allocation_.constants, place(constants_, memory_.constants_, constantGranule));
    CAIRN_ASSIGN(allocation_.code, place(code_, memory_.code_, codeGranule));
    return Error::success();
  }

  void abandon(OnAbandonedFunction done) override {
    memory_.release(allocation_);
    done(Error::success());
  }

  void finalize(OnFinalizedFunction done) override {
    const auto& [code, constants] = allocation_;
    runtime::Board& board = memory_.board_;
    if (dataRange_.size() != 0)
      board.write(dataRange_.start, contentsOf(data_, dataRange_));
    if (constants.size() != 0)
      board.write(constants.start, contentsOf(constants_, constants));
    if (code.size() != 0) {
      const std::vector frames(code.size() / codeGranule, frameOf(code_));
      const uint64_t first = (code.start - runtime::area::code.start) / codeGranule;
      board.write(runtime::area::frames.start + first * sizeof(runtime::Frame), bytesOfAll(frames));
      board.write(code.start, contentsOf(code_, code));
      memory_.allocations_[code.start] = allocation_;
    }
    done(FinalizedAlloc(llvm::orc::ExecutorAddr(code.start)));
  }

private:
  /// As large as most alignments, so that few gaps are left to search.
  static constexpr uint64_t constantGranule = 16;

  BoardMemory& memory_;
  std::vector<Block*> code_;
  std::vector<Block*> constants_;
  std::vector<Block*> data_;
  Range dataRange_{};
  Allocation allocation_;
};

void BoardMemory::allocate(const llvm::jitlink::JITLinkDylib*, LinkGraph& graph,
                           OnAllocatedFunction done) {
  auto pending = std::make_unique<Pending>(*this);
  if (Error error = pending->layOut(graph))
    return done(std::move(error));
  done(std::move(pending));
}

void BoardMemory::deallocate(std::vector<FinalizedAlloc> allocations, OnDeallocatedFunction done) {
  // Data alone lasts as long as the board.
  for (FinalizedAlloc& handle : allocations)
    if (const auto allocation = allocations_.extract(handle.release().getValue()))
      release(allocation.mapped());
  done(Error::success());
}

Range BoardMemory::codeAround(uint64_t address) const {
  return std::prev(allocations_.upper_bound(address))->second.code;
}

void BoardMemory::release(const Allocation& allocation) {
  code_.giveBack(allocation.code);
  constants_.giveBack(allocation.constants);
}

} // namespace cairn::jit
