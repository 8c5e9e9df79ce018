// Messages between processes, over a Unix stream socket.
//
//   message := length:u64 bytes     One descriptor may travel with the length.
#pragma once

#include "support/file.h"
#include "support/serial.h"

#include <chrono>

namespace cairn {

class Channel {
public:
  Channel() = default;
  explicit Channel(Fd socket) : socket_(std::move(socket)) {}
  static Expected<std::pair<Channel, Channel>> makePair();

  int fd() const { return socket_.get(); }
  explicit operator bool() const { return static_cast<bool>(socket_); }

  /// Sends a message, and with it a copy of `passed` if that is a descriptor.
  template <class T> Error send(const T& message, int passed = -1) const {
    return sendBytes(encode(message), passed);
  }

  /// Waits for a whole message. Fails if the other side has gone.
  template <class T> Expected<T> receive(Fd* passed = nullptr) const {
    CAIRN_ASSIGN(const std::string bytes, receiveBytes(passed));
    return decode<T>(bytes);
  }

  /// Whether a message, or the end of the channel, arrives in time.
  bool waitForInput(std::chrono::milliseconds patience) const;

  /// Makes every later send or receive fail when the other side stalls for this long. Zero lifts
  /// the limit.
  void limitStalls(std::chrono::milliseconds patience) const;

private:
  Error sendBytes(StringRef bytes, int passed) const;
  Expected<std::string> receiveBytes(Fd* passed) const;

  Fd socket_;
};

} // namespace cairn
