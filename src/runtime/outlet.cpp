#include "runtime/outlet.h"

#include <condition_variable>
#include <mutex>

namespace cairn::runtime {

struct Outlet::State {
  std::mutex mutex;
  std::condition_variable hasWork;
  std::condition_variable hasProgressed;
  Listener listener;
  std::string queue;
  uint64_t total = 0;
  uint64_t written = 0;
  bool isFinished = false; ///< Nothing more is taken.
  bool hasStopped = false;

  void writeTo(const Descriptor& output) {
    std::unique_lock lock(mutex);
    while (!hasStopped) {
      hasWork.wait(lock, [&] { return isFinished || !queue.empty(); });
      const std::string bytes = std::exchange(queue, {});
      lock.unlock();
      const bool succeeded = writeFully(output.get(), bytes);
      lock.lock();
      written += bytes.size();
      hasStopped = bytes.empty() || !succeeded;
      isFinished |= hasStopped;
      if (listener && !bytes.empty())
        listener(succeeded ? std::optional(bytes.size()) : std::nullopt);
      hasProgressed.notify_all();
    }
  }
};

Outlet::Outlet(Descriptor output, Listener listener) : state_(std::make_shared<State>()) {
  state_->listener = std::move(listener);
  startQuietThread([state = state_, output = std::move(output)] {
    state->writeTo(output);
  }).detach();
}

Outlet::~Outlet() {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->listener = nullptr;
    state_->queue.clear();
  }
  finish();
}

void Outlet::put(std::initializer_list<std::string_view> pieces) {
  {
    const std::scoped_lock lock(state_->mutex);
    if (state_->isFinished)
      return;
    for (const std::string_view piece : pieces) {
      state_->queue += piece;
      state_->total += piece.size();
    }
  }
  state_->hasWork.notify_one();
}

void Outlet::finish() {
  const std::scoped_lock lock(state_->mutex);
  state_->isFinished = true;
  state_->hasWork.notify_one();
}

uint64_t Outlet::total() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->total;
}

bool Outlet::awaitWritten(uint64_t count, std::chrono::milliseconds patience) const {
  std::unique_lock lock(state_->mutex);
  return state_->hasProgressed.wait_for(
      lock, patience, [&] { return state_->hasStopped || state_->written >= count; });
}

} // namespace cairn::runtime
