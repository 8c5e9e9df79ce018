// The shared stores of CAIRN_REMOTE, as a job sees them: each holds bytes under keys.
#pragma once

#include "support/digest.h"

#include <string>

namespace cairn {

using RemoteKey = Id<struct RemoteTag>;

/// No value is larger. A larger result is not shared, and a longer reply is cut off as garbage.
constexpr uint64_t maxRemoteValue = uint64_t{512} << 20;

/// A remote is named by its place in the setting. One that fails is as good as empty, and the
/// implementation counts the cause; no call waits long for one.
class Remotes {
public:
  virtual ~Remotes() = default;

  virtual size_t count() const = 0;
  virtual bool isWritable(size_t remote) const = 0;

  virtual std::optional<std::string> get(size_t remote, const RemoteKey& key) = 0;
  /// Says that what `get` gave is not what was put.
  virtual void reportGarbage(size_t remote) = 0;
  /// Hands the value over, and does not wait for it to arrive. Values arrive in the order of the
  /// calls. It may be called in a forked child of the process that called `get`.
  virtual void put(size_t remote, const RemoteKey& key, std::string value) = 0;
};

} // namespace cairn
