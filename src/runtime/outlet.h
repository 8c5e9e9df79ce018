// Writes to a descriptor in the background, so that a reader that stalls holds up nothing else.
#pragma once

#include "runtime/system.h"

#include <chrono>
#include <functional>
#include <memory>

namespace cairn::runtime {

class Outlet {
public:
  /// Gets the size of each write, or nothing when one fails. All later bytes are then dropped.
  using Listener = std::function<void(std::optional<size_t>)>;

  explicit Outlet(Descriptor output, Listener listener = nullptr);
  Outlet(const Outlet&) = delete;
  /// Drops what is unwritten. It does not wait for a write that is stuck.
  ~Outlet();

  /// The pieces stay together.
  void put(std::initializer_list<std::string_view> pieces);
  /// Closes the descriptor once all is written.
  void finish();

  /// The number of bytes that were put so far.
  uint64_t total() const;
  /// Whether the first `count` bytes were written or dropped in time.
  bool awaitWritten(uint64_t count, std::chrono::milliseconds patience) const;

private:
  struct State;

  std::shared_ptr<State> state_;
};

} // namespace cairn::runtime
