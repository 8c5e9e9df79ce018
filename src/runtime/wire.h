// What cairn and its agent say to each other over a command's stdin and stdout.
//
//   connection := noise* greeting message*       Only the agent's side has the first two.
//   message    := Header bytes                   In the byte order that both machines share.
#pragma once

#include "runtime/board.h"
#include "runtime/outlet.h"

#include <vector>

namespace cairn::runtime {

constexpr std::string_view agentGreeting = "cairn-agent: here\n";

enum class Topic : uint32_t { // NOLINT(performance-enum-size): a Header has no padding.
  // To the agent. Most stand for the call of Host or Board with their name.
  Open,   ///< Comes first. The bytes are a StreamSetup.
  File,   ///< For the next `Start`. The bytes are `name NUL contents`.
  Start,  ///< A question. The bytes are `(argument NUL)*`, and the answer is a failure's cause.
  Signal, ///< `first` is its number.
  Kill,
  Read,    ///< A question about the range from `first` to `second`.
  Write,   ///< `first` is the address.
  Publish, ///< `first` is the address, and `second` the value.
  Post,    ///< Likewise.
  Release,
  FindInUse, ///< A question. The bytes are Ranges, and the answer has a byte for each, or none.
  // From the agent. Most stand for the call of Host::Observer with their name.
  Answer, ///< To the oldest open question.
  Attached,
  Rang, ///< The bytes are those of `mailboxRange`, after the first `first` changes to the board.
  Detached,
  Ended, ///< `first` is the status.
  // Either way, about the stream whose descriptor is `subject`. See streams.h.
  Data,   ///< No bytes mean its end.
  Taken,  ///< `first` more bytes have been passed on.
  Closed, ///< Nobody reads it any longer.
};

/// A bell brings these along, which saves a round trip for each function.
constexpr Range mailboxRange{area::desk.start + offsetof(Desk, resolver),
                             area::desk.start + offsetof(Desk, texts)};

struct StreamSetup {
  struct Output {
    uint16_t isTerminal;
    uint16_t rows;
    uint16_t columns;
  };

  Output out;
  Output err;
  uint16_t areOneFile; ///< Then both travel as stdout, which keeps their order.
};

struct Header {
  Topic topic;
  uint32_t subject = 0; ///< Mostly the number of a board.
  uint64_t first = 0;
  uint64_t second = 0;
  uint64_t size = 0;
};

struct Message : Header {
  std::string bytes;
};

/// One end of the connection. Any thread may send, and never waits. One thread receives.
class Wire {
public:
  Wire(Descriptor input, Descriptor output)
      : input_(std::move(input)), output_(std::move(output)) {}

  void send(Header header, std::string_view bytes = {});
  /// Nothing at the end of the connection, or if the message is longer than `limit`.
  std::optional<Message> receive(uint64_t limit);

private:
  bool take(char* destination, size_t size);

  Descriptor input_;
  Outlet output_;
  std::vector<char> buffer_ = std::vector<char>(size_t{1} << 16);
  std::string_view unread_;
};

template <class T> std::string_view rawBytes(const T* items, size_t count = 1) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

} // namespace cairn::runtime
