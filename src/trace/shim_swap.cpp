#include "trace/shim_swap.h"

#include "ticket/magic.h"
#include "trace/trace_format.h"

#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace cairn::shim {
namespace {

int server = -1;

/// Not by getenv, which the trace would show.
[[gnu::constructor]] void findServer() {
  const size_t length = std::strlen(swapVariable);
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable)
    if (std::strncmp(*variable, swapVariable, length) == 0 && (*variable)[length] == '=')
      server = static_cast<int>(std::strtol(*variable + length + 1, nullptr, 10));
}

struct Message {
  uint64_t length = 0;
  iovec part{&length, sizeof length};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

bool send(int socket, int fd) {
  Message message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  *rights = {.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), &fd, sizeof fd);
  return TEMP_FAILURE_RETRY(::sendmsg(socket, &message.header, MSG_NOSIGNAL)) > 0;
}

int receive(int socket) {
  Message message;
  int fd = -1;
  if (TEMP_FAILURE_RETRY(::recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC)) > 0)
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&message.header))
      std::memcpy(&fd, CMSG_DATA(rights), sizeof fd);
  return fd;
}

bool mayHoldTickets(int fd) {
  char start[ticketMagicOffset + ticketMagic.size()];
  if (::pread(fd, start, sizeof start, 0) != sizeof start)
    return false;
  const auto has = [&](std::string_view magic, size_t offset) {
    return std::memcmp(start + offset, magic.data(), magic.size()) == 0;
  };
  return has(ticketMagic, ticketMagicOffset) || has(archiveMagic, 0) || has(thinArchiveMagic, 0);
}

void swap(int fd) {
  int ends[2];
  if (!mayHoldTickets(fd) || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return;
  const bool asked = send(ends[0], fd) && send(server, ends[1]);
  ::close(ends[1]);
  if (const int standIn = asked ? receive(ends[0]) : -1; standIn >= 0) {
    ::dup3(standIn, fd, (::fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
    ::close(standIn);
  }
  ::close(ends[0]);
}

} // namespace

void swapTickets(int fd) {
  if (server < 0)
    return;
  const int number = errno;
  swap(fd);
  errno = number;
}

} // namespace cairn::shim
