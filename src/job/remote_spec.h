// CAIRN_REMOTE, in ccache's syntax. Spaces and `|` both separate words.
//
//   setting   := remote*
//   remote    := url attribute*
//   url       := ("http" | "https" | "redis") "://" [user [":" password] "@"] host [":" port] path
//              | "s3://" [key ":" secret "@"] bucket path
//              | "redis+unix:" ["//" [[user ":"] password "@"] ["localhost"]] path ["?db=" number]
//              | "file:" ["//" ["localhost"]] path
//   attribute := ["@"] name ["=" value]
//
// Credentials, values and the paths of files are percent-encoded. An error never quotes the text,
// since a slip may turn a credential into any part of it.
#pragma once

#include "support/serial.h"

#include <chrono>

namespace cairn {

constexpr size_t maxRemotes = 8;

enum class RemoteKind : uint8_t { Http, S3, Redis, Folder };
constexpr RemoteKind lastOf(RemoteKind) { return RemoteKind::Folder; }

/// How a key becomes a path.
enum class RemoteLayout : uint8_t {
  Subfolders, ///< "ab/cdef..."
  Flat,       ///< "abcdef..."
  Bazel,      ///< "ac/abcdef..."
};
constexpr RemoteLayout lastOf(RemoteLayout) { return RemoteLayout::Bazel; }

/// All that is needed to reach a remote, with what the environment adds.
struct RemoteSpec {
  RemoteKind kind = RemoteKind::Http;
  std::string name; ///< Its URL without credentials. No other field may be printed or stored.
  /// For HTTP and S3 a URL, for Redis a host or a socket's path, and else the folder.
  std::string place;
  std::string user;
  std::string password;
  bool isReadOnly = false;
  RemoteLayout layout = RemoteLayout::Subfolders;
  uint32_t patienceMilliseconds = 0;

  // HTTP and S3.
  std::vector<std::string> headers; ///< "Name: value".
  std::string caFile;
  std::string proxy;
  std::string unproxiedHosts;
  bool keepsAlive = true;
  std::string region;
  // Redis.
  uint16_t port = 0; ///< Zero for a Unix socket.
  uint32_t database = 0;
  // A folder.
  std::optional<uint32_t> umask;
  bool updatesTime = true;

  /// How much time it may cost a build.
  std::chrono::milliseconds patience() const {
    return std::chrono::milliseconds(patienceMilliseconds);
  }
  std::string publicText() const { return name + (isReadOnly ? " read-only" : ""); }

  static auto fields(auto& self) {
    return std::tie(self.kind, self.name, self.place, self.user, self.password, self.isReadOnly,
                    self.layout, self.patienceMilliseconds, self.headers, self.caFile, self.proxy,
                    self.unproxiedHosts, self.keepsAlive, self.region, self.port, self.database,
                    self.umask, self.updatesTime);
  }
};

Expected<std::vector<RemoteSpec>> parseRemotes(StringRef text);

} // namespace cairn
