#include "runtime/streams.h"

#include <poll.h>
#include <sys/eventfd.h>

namespace cairn::runtime {
namespace {

constexpr uint64_t window = 1 << 20;
constexpr size_t pieceSize = 1 << 16;

} // namespace

StreamSender::StreamSender(Wire& wire, uint32_t stream, Descriptor input)
    : wire_(wire), stream_(stream), input_(std::move(input)), change_(eventfd(0, EFD_CLOEXEC)),
      thread_(startQuietThread([this] { pump(); })) {}

StreamSender::~StreamSender() {
  hear({{Topic::Closed}});
  thread_.join();
}

void StreamSender::hear(const Message& message) {
  const std::scoped_lock lock(mutex_);
  if (message.topic == Topic::Taken)
    taken_ += message.first;
  else
    isOver_ = true;
  eventfd_write(change_.get(), 1);
}

void StreamSender::drain() {
  const std::scoped_lock lock(mutex_);
  // No pipe holds more. What follows is from a process that is still running.
  const uint64_t limit = sent_ + window;
  while (sent_ < limit && sendSome()) {
  }
}

void StreamSender::pump() {
  std::unique_lock lock(mutex_);
  if (!input_)
    sendSome();
  while (!isOver_) {
    pollfd events[] = {{change_.get(), POLLIN, 0},
                       {sent_ < taken_ + window ? input_.get() : -1, POLLIN, 0}};
    lock.unlock();
    poll(events, 2, -1);
    lock.lock();
    if (eventfd_t count = 0; events[0].revents != 0)
      eventfd_read(change_.get(), &count);
    if (events[1].revents != 0)
      sendSome();
  }
  input_.reset();
}

bool StreamSender::sendSome() {
  if (isOver_)
    return false;
  char piece[pieceSize];
  const ssize_t count = read(input_.get(), piece, sizeof piece);
  if (count < 0 && (errno == EAGAIN || errno == EINTR))
    return false;
  isOver_ = count <= 0;
  const size_t size = isOver_ ? 0 : count;
  sent_ += size;
  wire_.send({Topic::Data, stream_}, {piece, size});
  return !isOver_;
}

StreamReceiver::StreamReceiver(Wire& wire, uint32_t stream, Descriptor output)
    : outlet_(std::move(output), [this, &wire, stream](std::optional<size_t> written) {
        if (!written)
          return wire.send({Topic::Closed, stream});
        unreported_ += *written;
        if (unreported_ >= window / 4)
          wire.send({Topic::Taken, stream, std::exchange(unreported_, 0)});
      }) {}

void StreamReceiver::hear(const Message& message) {
  if (message.bytes.empty())
    outlet_.finish();
  else
    outlet_.put({message.bytes});
}

bool Streams::hear(const Message& message) {
  const auto pass = [&](auto& ends) {
    if (message.subject >= ends.size() || !ends[message.subject])
      return false;
    ends[message.subject]->hear(message);
    return true;
  };
  if (message.topic == Topic::Data)
    return pass(receivers);
  return (message.topic == Topic::Taken || message.topic == Topic::Closed) && pass(senders);
}

} // namespace cairn::runtime
