#include "remote/transport.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace cairn {

std::unique_ptr<Transport> makeTransport(const RemoteSpec& remote) {
  if (remote.kind == RemoteKind::Redis)
    return makeRedisTransport(remote);
  if (remote.kind == RemoteKind::Folder)
    return makeFolderTransport(remote);
  return makeHttpTransport(remote);
}

std::string pathOf(const RemoteKey& key, RemoteLayout layout) {
  std::string path = key.digest.hex();
  if (layout == RemoteLayout::Subfolders)
    path.insert(2, "/");
  else if (layout == RemoteLayout::Bazel)
    path.insert(0, "ac/");
  return path;
}

void limitUnsentBytes(int socket) {
  constexpr int most = 32 << 10;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most, sizeof most);
}

} // namespace cairn
