#include "remote/courier.h"

#include "daemon/address.h"
#include "job/counters.h"
#include "remote/connections.h"
#include "remote/pace.h"
#include "remote/upload_queue.h"

#include <atomic>
#include <shared_mutex>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;
using Clock = Pace::Clock;

constexpr auto idleLimit = 1min;
constexpr auto housekeepingInterval = 2000ms;
constexpr uint64_t maxQueuedBytes = uint64_t{256} << 20;
constexpr size_t uploadLanes = 16;

/// Where nobody waits, a transfer gets this many times the remote's patience, and may crawl.
constexpr int backgroundPatience = 8;
constexpr uint64_t leastBackgroundRate = 4 << 10;

class Courier {
public:
  explicit Courier(std::string storeFolder) : storeFolder_(std::move(storeFolder)) {}

  void serve(Fd listener) {
    uploads_.emplace(
        maxQueuedBytes, uploadLanes, [this](const Upload& upload) { return sendQueued(upload); },
        [this](const RemoteSpec& remote, RemoteFault fault) { noteFault(remote, fault); });
    admitUntilDone(listener);
    listener.reset(); // From here on a job starts another courier.
    {
      const std::scoped_lock lock(finishing_);
      isFinishing_ = true;
    }
    while (!uploads_->waitUntilEmpty(watchInterval)) {
    }
  }

  void attend(const Channel& client) {
    while (auto request = orNothing(client.receive<CourierRequest>()))
      if (llvm::errorToBool(
              std::visit([&](auto& one) { return answer(client, std::move(one)); }, *request)))
        return;
  }

private:
  void admitUntilDone(const Fd& listener) {
    const auto identity = [&] { return statPath(storeFolder_).value_or(FileStat()).identity; };
    const FileIdentity store = identity();
    std::array<pollfd, 2> watched{{{listener.get(), POLLIN}, {finishAsked_.get(), POLLIN}}};
    for (auto busyAt = Clock::now(); watched[1].revents == 0;) {
      if (::poll(watched.data(), watched.size(), housekeepingInterval / 1ms) == 0 &&
          (identity() != store || (clients_ == 0 && Clock::now() - busyAt >= idleLimit)))
        return;
      if (Channel client = admitClient(listener)) {
        ++clients_;
        std::thread([this, client = std::move(client)] {
          attend(client);
          --clients_;
        }).detach();
      } else if (errno == EMFILE) {
        std::this_thread::sleep_for(1ms);
      }
      if (clients_ != 0 || watched[0].revents != 0 || uploads_->bytes() != 0)
        busyAt = Clock::now();
    }
  }

  /// The client decides when a transfer is too slow, and then hangs up.
  static auto reportingTo(const Channel& client) {
    return [&client, toldAt = Clock::now()](uint64_t bytes) mutable -> Error {
      if (Clock::now() - toldAt < 10ms)
        return Error::success();
      toldAt = Clock::now();
      return client.send(CourierMessage(Progress{bytes}));
    };
  }

  Error answer(const Channel& client, Fetch request) {
    if (request.isProbe) {
      std::thread([this, request = std::move(request)] { probe(request); }).detach();
      return Error::success();
    }
    Reply reply;
    reply.fault = toFault(connections_.fetch(request, reportingTo(client)).moveInto(reply.value));
    return client.send(CourierMessage(std::move(reply)));
  }

  Error answer(const Channel& client, Upload request) {
    Reply reply;
    if (uploads_) {
      const std::shared_lock lock(finishing_);
      if (isFinishing_)
        return makeError("the client must find the next courier");
      reply.fault = toFault(uploads_->add(std::move(request)));
    } else {
      reply.fault = toFault(connections_.upload(request, reportingTo(client)));
    }
    return client.send(CourierMessage(std::move(reply)));
  }

  Error answer(const Channel& client, BacklogRequest) {
    return client.send(Progress{uploads_ ? uploads_->bytes() : 0});
  }

  /// The client waits for its connection to close, which it does at the exit.
  Error answer(const Channel& client, FinishRequest) {
    ::eventfd_write(finishAsked_.get(), 1);
    while (true) {
      CAIRN_TRY(client.send(Progress{uploadedBytes_}));
      std::this_thread::sleep_for(watchInterval);
    }
  }

  void probe(const Fetch& request) {
    const RemoteSpec& remote = request.remote;
    const Clock::time_point start = Clock::now();
    Pace pace(leastBackgroundRate);
    const auto value = orNothing(connections_.fetch(request, [&](uint64_t bytes) {
      pace.advance(bytes);
      return checkPace(pace, remote.patience());
    }));
    if (!value)
      return;
    const bool isPromising = value->has_value() || Clock::now() - start < 2 * answerAllowance;
    llvm::consumeError(Counters::update(storeFolder_, [&](Counters& counters) {
      counters.standingOf(remote).noteAnsweredProbe(isPromising, remote.patience());
    }));
  }

  Error sendQueued(const Upload& upload) {
    const auto patience = upload.remote.patience();
    Pace pace(leastBackgroundRate);
    const uint64_t before = uploadedBytes_;
    uint64_t counted = 0;
    return connections_.upload(upload, [&](uint64_t bytes) {
      // The lanes share a link, so on a narrow one any lane's progress counts.
      if (bytes > counted)
        uploadedBytes_ += bytes - std::exchange(counted, bytes);
      pace.advance(uploadedBytes_ - before);
      return checkPace(pace, isFinishing_ ? patience * 3 / 2 : patience * backgroundPatience);
    });
  }

  static Error checkPace(const Pace& pace, Clock::duration patience) {
    return pace.timeLeft(patience) > 0ms ? Error::success() : remoteError(RemoteFault::Slow);
  }

  void noteFault(const RemoteSpec& remote, RemoteFault fault) const {
    llvm::consumeError(
        Counters::update(storeFolder_, [&](Counters& counters) { counters.count(remote, fault); }));
  }

  std::string storeFolder_;
  Connections connections_;
  std::optional<UploadQueue> uploads_; ///< A job's own courier has none.
  std::atomic<uint64_t> uploadedBytes_ = 0;
  std::atomic<size_t> clients_ = 0;
  Fd finishAsked_{::eventfd(0, EFD_CLOEXEC)};
  std::shared_mutex finishing_; ///< Held to queue an upload, so that none comes too late.
  std::atomic<bool> isFinishing_ = false;
};

/// It is never destroyed, as detached threads use it until the exit.
Courier& makeCourier(const std::string& storeFolder) {
  static auto* const courier = new Courier(storeFolder);
  return *courier;
}

} // namespace

void serveAsCourier(Fd listener, const std::string& storeFolder) {
  makeCourier(storeFolder).serve(std::move(listener));
}

void serveOneJob(const Channel& job, const std::string& storeFolder) {
  makeCourier(storeFolder).attend(job);
}

} // namespace cairn
