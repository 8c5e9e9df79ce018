#include "remote/upload_queue.h"

namespace cairn {

UploadQueue::UploadQueue(uint64_t maxBytes, size_t lanes, Send send, NoteFault noteFault)
    : maxBytes_(maxBytes), send_(std::move(send)), noteFault_(std::move(noteFault)) {
  while (lanes_.size() < lanes)
    lanes_.emplace_back([this] { work(); });
}

UploadQueue::~UploadQueue() {
  const std::scoped_lock lock(mutex_);
  isClosing_ = true;
  changed_.notify_all();
}

Error UploadQueue::add(Upload upload) {
  const std::scoped_lock lock(mutex_);
  if (bytes_ != 0 && bytes_ + upload.value.size() > maxBytes_)
    return remoteError(RemoteFault::QueueFull);
  bytes_ += upload.value.size();
  waiting_.push_back(std::move(upload));
  changed_.notify_all();
  return Error::success();
}

uint64_t UploadQueue::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

bool UploadQueue::waitUntilEmpty(std::chrono::milliseconds patience) const {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience,
                           [&] { return waiting_.empty() && busySenders_.empty(); });
}

void UploadQueue::work() {
  std::unique_lock lock(mutex_);
  while (!isClosing_ || !waiting_.empty()) {
    const auto next = std::ranges::find_if(
        waiting_, [&](const Upload& upload) { return !busySenders_.contains(upload.sender); });
    if (next == waiting_.end()) {
      changed_.wait(lock);
      continue;
    }
    const Upload upload = std::move(*next);
    waiting_.erase(next);
    busySenders_.insert(upload.sender);
    uint64_t& arrivals = arrivals_[upload.remote.name];
    const uint64_t arrivalsBefore = arrivals;

    lock.unlock();
    const std::optional<RemoteFault> fault = toFault(send_(upload));
    if (fault)
      noteFault_(upload.remote, *fault);
    lock.lock();

    if (!fault)
      ++arrivals;
    else if ((fault == RemoteFault::Slow || fault == RemoteFault::Unreachable) &&
             arrivals == arrivalsBefore)
      dropAllFor(upload.remote.name);
    bytes_ -= upload.value.size();
    busySenders_.erase(upload.sender);
    changed_.notify_all();
  }
}

void UploadQueue::dropAllFor(const std::string& remote) {
  waiting_.remove_if([&](const Upload& upload) {
    const bool isDropped = upload.remote.name == remote;
    bytes_ -= isDropped ? upload.value.size() : 0;
    return isDropped;
  });
}

} // namespace cairn
