// Uploads that wait in memory while the build goes on.
#pragma once

#include "remote/protocol.h"

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace cairn {

/// Sends several at once, but those of one sender in order. When a remote stops answering, all that
/// waits for it is dropped, so that its timeout is paid once.
class UploadQueue {
public:
  /// Both are called on the queue's threads.
  using Send = std::function<Error(const Upload&)>;
  using NoteFault = std::function<void(const RemoteSpec&, RemoteFault)>;

  UploadQueue(uint64_t maxBytes, size_t lanes, Send send, NoteFault noteFault);
  /// Waits for what is queued.
  ~UploadQueue();

  /// Fails with a remoteError if there is no room. An empty queue has room for any one value.
  Error add(Upload upload);
  /// With those that are on their way.
  uint64_t bytes() const;
  /// Whether it is empty, or becomes so in time.
  bool waitUntilEmpty(std::chrono::milliseconds patience) const;

private:
  void work();
  void dropAllFor(const std::string& remote);

  uint64_t maxBytes_;
  Send send_;
  NoteFault noteFault_;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::list<Upload> waiting_;
  std::set<int32_t> busySenders_;
  std::map<std::string, uint64_t> arrivals_; ///< By the remote's name.
  uint64_t bytes_ = 0;
  bool isClosing_ = false;
  std::vector<std::jthread> lanes_;
};

} // namespace cairn
