#include "support/channel.h"

#include <llvm/Support/Errno.h>

#include <cstring>

#include <poll.h>
#include <sys/socket.h>

namespace cairn {
namespace {

using llvm::sys::RetryAfterSignal;

constexpr uint64_t maxMessageBytes = uint64_t{16} << 30;

/// The length of a message, with room for one descriptor.
struct Header {
  uint64_t length = 0;
  iovec part{&length, sizeof length};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
};

} // namespace

Expected<std::pair<Channel, Channel>> Channel::makePair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return systemError("cannot make a socket pair");
  return std::pair(Channel(Fd(ends[0])), Channel(Fd(ends[1])));
}

bool Channel::waitForInput(std::chrono::milliseconds patience) const {
  pollfd wanted{.fd = fd(), .events = POLLIN};
  return RetryAfterSignal(-1, ::poll, &wanted, 1, static_cast<int>(patience.count())) > 0;
}

void Channel::limitStalls(std::chrono::milliseconds patience) const {
  const timeval limit{.tv_sec = patience.count() / 1000, .tv_usec = patience.count() % 1000 * 1000};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
    ::setsockopt(fd(), SOL_SOCKET, option, &limit, sizeof limit);
}

Error Channel::sendBytes(StringRef bytes, int passed) const {
  Header header{.length = bytes.size()};
  if (passed >= 0) {
    cmsghdr* rights = CMSG_FIRSTHDR(&header.message);
    *rights = {
        .cmsg_len = CMSG_LEN(sizeof passed), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(rights), &passed, sizeof passed);
  } else {
    header.message.msg_controllen = 0;
  }
  if (RetryAfterSignal(-1, ::sendmsg, fd(), &header.message, MSG_NOSIGNAL) != sizeof header.length)
    return systemError("cannot send a message");
  while (!bytes.empty()) {
    const ssize_t count =
        RetryAfterSignal(-1, ::send, fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0)
      return systemError("cannot send a message");
    bytes = bytes.drop_front(count);
  }
  return Error::success();
}

Expected<std::string> Channel::receiveBytes(Fd* passed) const {
  const auto failure = [](ssize_t count) {
    return count < 0 ? systemError("cannot receive a message")
                     : makeError("the other process has ended");
  };
  Header header;
  const ssize_t headerBytes =
      RetryAfterSignal(-1, ::recvmsg, fd(), &header.message, MSG_WAITALL | MSG_CMSG_CLOEXEC);
  if (headerBytes != sizeof header.length)
    return failure(headerBytes);
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header.message)) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    Fd arrived(number);
    if (passed != nullptr)
      *passed = std::move(arrived);
  }
  if (header.length > maxMessageBytes)
    return makeError("a message of " + Twine(header.length) + " bytes is too long");

  std::string bytes(header.length, '\0');
  for (size_t have = 0; have < bytes.size();) {
    const ssize_t count =
        RetryAfterSignal(-1, ::recv, fd(), bytes.data() + have, bytes.size() - have, 0);
    if (count <= 0)
      return failure(count);
    have += count;
  }
  return bytes;
}

} // namespace cairn
