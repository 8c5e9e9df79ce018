#include "runtime/system.h"

#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

namespace cairn::runtime {
namespace {

/// Whether a call that has just failed should be made again. Waits until that is worth it.
bool awaitRetry(int descriptor, short event) {
  if (errno != EAGAIN)
    return errno == EINTR;
  pollfd wanted{descriptor, event, 0};
  poll(&wanted, 1, -1);
  return true;
}

} // namespace

void Descriptor::reset() {
  const int saved = errno;
  if (number_ >= 0)
    close(release());
  errno = saved;
}

std::optional<Pipe> Pipe::create() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return std::nullopt;
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

bool writeFully(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0)
      bytes.remove_prefix(count);
    else if (!awaitRetry(descriptor, POLLOUT))
      return false;
  }
  return true;
}

ssize_t readSome(int descriptor, void* buffer, size_t size) {
  for (;;) {
    const ssize_t count = read(descriptor, buffer, size);
    if (count >= 0 || !awaitRetry(descriptor, POLLIN))
      return count;
  }
}

Descriptor receiveDescriptor(const Descriptor& connection) {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control,
                 .msg_controllen = CMSG_LEN(sizeof(int))};
  if (recvmsg(connection.get(), &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) != 1)
    return {};
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (!header || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
    return {};
  int number = -1;
  memcpy(&number, CMSG_DATA(header), sizeof number);
  return Descriptor(number);
}

std::string failureOf(const std::string& action, int number) {
  return action + ": " + strerror(number);
}

} // namespace cairn::runtime
