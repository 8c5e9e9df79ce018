// Carries stdin, stdout and stderr over the wire. A sender is never more than a window ahead of
// whoever reads at the other end. So a stream that nobody reads fills up, as a pipe does, while
// code and the other streams still get through.
#pragma once

#include "runtime/wire.h"

#include <array>
#include <mutex>

namespace cairn::runtime {

/// Sends what can be read from a descriptor.
class StreamSender {
public:
  StreamSender(Wire& wire, uint32_t stream, Descriptor input);
  ~StreamSender();

  /// Takes `Taken` or `Closed`.
  void hear(const Message& message);
  /// Sends what is waiting, even beyond the window. The descriptor must be one that does not block.
  void drain();

private:
  void pump();
  /// False if there was nothing.
  bool sendSome();

  Wire& wire_;
  uint32_t stream_;
  std::mutex mutex_;
  Descriptor input_;
  Descriptor change_; ///< An eventfd that wakes `pump`.
  uint64_t sent_ = 0;
  uint64_t taken_ = 0;
  bool isOver_ = false;
  std::thread thread_;
};

/// Writes what arrives to a descriptor.
class StreamReceiver {
public:
  StreamReceiver(Wire& wire, uint32_t stream, Descriptor output);

  /// Takes `Data`.
  void hear(const Message& message);
  const Outlet& outlet() const { return outlet_; }

private:
  uint64_t unreported_ = 0;
  Outlet outlet_;
};

/// One side's ends of the three streams, by descriptor.
struct Streams {
  std::array<std::optional<StreamSender>, 3> senders;
  std::array<std::optional<StreamReceiver>, 3> receivers;

  /// False if the message is not for any of them.
  bool hear(const Message& message);
};

} // namespace cairn::runtime
