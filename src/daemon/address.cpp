#include "daemon/address.h"

#include "daemon/limits.h"
#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace cairn {
namespace {

constexpr size_t nameDigits = 32;

std::string textOf(const char* path) { return orNothing(readFile(path)).value_or(""); }

std::string storePrefix(Daemon daemon, const std::string& storeFolder) {
  const Digest digest = Hasher("store")
                            .add(encode(daemon))
                            .add(::geteuid())
                            .add(realPath(storeFolder).value_or(storeFolder))
                            .finish();
  return "cairn-" + digest.hex().substr(0, nameDigits) + "-";
}

void addPrivileges(Hasher& hasher) {
  const std::string status = textOf("/proc/self/status");
  for (const StringRef line : llvm::split(status, '\n'))
    for (const StringRef label :
         {"Uid", "Gid", "Groups", "Cap", "NoNewPrivs", "Seccomp", "Cpus_allowed:"})
      if (line.starts_with(label))
        hasher.add(line);
  hasher.add(textOf("/proc/self/attr/current"));
}

struct SocketAddress {
  sockaddr_un storage{.sun_family = AF_UNIX};
  socklen_t length;

  explicit SocketAddress(StringRef name)
      : length(offsetof(sockaddr_un, sun_path) + 1 + name.size()) {
    llvm::copy(name.take_front(sizeof storage.sun_path - 1), &storage.sun_path[1]);
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
};

} // namespace

std::string addressOf(Daemon daemon, const std::string& storeFolder,
                      ArrayRef<std::string> programs) {
  Hasher context("server");
  addPrivileges(context);
  context.add(textOf("/proc/self/cgroup"));
  for (const StringRef path :
       {"/", "/proc/self/ns/mnt", "/proc/self/ns/pid", "/proc/self/ns/user", storeFolder.c_str()})
    context.add(encode(statPath(path).value_or(FileStat()).identity));
  for (const std::string& program : programs)
    context.add(statPath(program).value_or(FileStat()).raw());
  // A process can give these up, but not take them back.
  context.add(encode(SoftLimits::highest()))
      .add(encode(::getpriority(PRIO_PROCESS, 0)))
      .add(encode(::sched_getscheduler(0)));
  context.add(environmentValue("LD_LIBRARY_PATH").value_or(""));
  return storePrefix(daemon, storeFolder) + context.finish().hex().substr(0, nameDigits);
}

std::vector<std::string> listAddresses(Daemon daemon, const std::string& storeFolder) {
  const std::string prefix = storePrefix(daemon, storeFolder), sockets = textOf("/proc/net/unix");
  std::vector<std::string> addresses;
  for (const StringRef line : llvm::split(sockets, '\n'))
    if (const StringRef name = line.split(" @").second;
        name.starts_with(prefix) && !llvm::is_contained(addresses, name))
      addresses.emplace_back(name);
  return addresses;
}

std::vector<Channel> connectToAll(Daemon daemon, const std::string& storeFolder) {
  std::vector<Channel> channels;
  for (const std::string& address : listAddresses(daemon, storeFolder))
    if (auto channel = orNothing(connectTo(address)))
      channels.push_back(std::move(*channel));
  return channels;
}

Expected<Channel> connectTo(StringRef address) {
  Channel channel(Fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)));
  const SocketAddress target(address);
  if (::connect(channel.fd(), target.get(), target.length) != 0 ||
      ::fcntl(channel.fd(), F_SETFL, 0) != 0)
    return systemError("cannot reach the server");
  if (!ownPeerOf(channel))
    return makeError("the server's address belongs to another user");
  return channel;
}

Expected<Fd> listenOn(StringRef address) {
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const SocketAddress own(address);
  if (::bind(socket.get(), own.get(), own.length) != 0 || ::listen(socket.get(), SOMAXCONN) != 0)
    return systemError("cannot listen on @" + address);
  return socket;
}

Channel admitClient(const Fd& listener) {
  Channel client(Fd(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)));
  if (!client || ownPeerOf(client))
    return client;
  errno = EACCES;
  return {};
}

std::optional<pid_t> ownPeerOf(const Channel& channel) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(channel.fd(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != ::geteuid())
    return std::nullopt;
  return peer.pid;
}

} // namespace cairn
