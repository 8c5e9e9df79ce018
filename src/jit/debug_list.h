// The list on a board from which a debugger learns of bodies.
#pragma once

#include "jit/board_memory.h"

namespace cairn::jit {

class DebugList {
public:
  explicit DebugList(runtime::Board& board) : board_(board) {}

  /// Gives the address of the entry for an object whose code is at `code`. Zero if it is full.
  uint64_t add(std::string object, uint64_t code);
  void remove(uint64_t entry);

private:
  struct Entry {
    runtime::Range room;
    uint64_t next = 0;
    uint64_t previous = 0;
  };

  /// Makes `second` follow `first`. Zero stands for the ends.
  void join(uint64_t first, uint64_t second);

  runtime::Board& board_;
  Arena arena_{runtime::area::debug};
  std::map<uint64_t, Entry> entries_;
  uint64_t first_ = 0;
};

/// Writes into an object's section table that its code is at `code`.
void noteAddress(std::string& object, uint64_t code);

} // namespace cairn::jit
