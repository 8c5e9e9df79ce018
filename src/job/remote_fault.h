// Every way in which a remote can let a job down, each with its counter's name. No fault carries a
// text: a server's or a library's message might quote a credential.
#pragma once

#include "support/error.h"

#include <cstdint>

namespace cairn {

/// The numbers are stored: add new faults at the end.
enum class RemoteFault : uint8_t {
  Unreachable,
  Slow,
  Full,
  Refused,
  Tls,
  Garbage,
  CutShort,
  ServerError,
  QueueFull,
  CourierError,
  Skipped,
};
constexpr RemoteFault lastOf(RemoteFault) { return RemoteFault::Skipped; }

/// As `stats` spells it: "cut_short".
StringRef nameOf(RemoteFault fault);
StringRef describe(RemoteFault fault);

Error remoteError(RemoteFault fault);
/// Nothing for a success. An error that is not from remoteError is a CourierError.
std::optional<RemoteFault> toFault(Error error);

} // namespace cairn
