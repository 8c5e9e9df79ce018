#include "jit/promoter.h"

namespace cairn::jit {

Promoter::~Promoter() {
  {
    const std::scoped_lock lock(mutex_);
    isClosing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable())
    thread_.join();
}

void Promoter::add(Unit unit, std::function<void(const Unit&)> done) {
  unit.module.reset();
  const std::scoped_lock lock(mutex_);
  tasks_.push_back({std::move(unit), std::move(done)});
  if (!thread_.joinable())
    thread_ = std::thread([this] { work(); });
  changed_.notify_all();
}

bool Promoter::isIdle() {
  const std::scoped_lock lock(mutex_);
  return tasks_.empty();
}

void Promoter::awaitIdle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.empty(); });
}

void Promoter::work() {
  Compiler compiler;
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return isClosing_ || !tasks_.empty(); });
    if (isClosing_)
      return;
    Task task = std::move(tasks_.front());
    lock.unlock();
    const auto compile = [&] {
      shelf_.count(Total::FunctionsPromoted);
      return compiler.compile(task.unit.bitcode, task.unit.level);
    };
    // If it fails, the unoptimised body goes on serving.
    if (orNothing(shelf_.findOrMake(task.unit.key, compile)))
      task.done(task.unit);
    lock.lock();
    tasks_.pop_front();
    changed_.notify_all();
  }
}

} // namespace cairn::jit
