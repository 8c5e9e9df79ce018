// Compiles hot functions on a thread of its own, so that the program never waits for them.
#pragma once

#include "jit/version.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace cairn::jit {

class Promoter {
public:
  explicit Promoter(Shelf& shelf) : shelf_(shelf) {}
  /// Drops what has not been started.
  ~Promoter();

  /// `done` is called on that thread, once the shelf has the object.
  void add(Unit unit, std::function<void(const Unit&)> done);
  bool isIdle();
  void awaitIdle();

private:
  struct Task {
    Unit unit;
    std::function<void(const Unit&)> done;
  };

  void work();

  Shelf& shelf_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_; ///< The first stays while it is compiled.
  bool isClosing_ = false;
  std::thread thread_;
};

} // namespace cairn::jit
