// The messages between the launcher and the courier. Both ends are always of one build.
//
//   launcher --CourierRequest--> courier --Progress* Reply--> launcher
//
// Each request carries its remote's credentials. So the courier has no settings, and they are in
// neither its command line nor its address.
#pragma once

#include "job/remote_fault.h"
#include "job/remote_spec.h"
#include "job/remotes.h"

namespace cairn {

struct Fetch {
  RemoteSpec remote;
  RemoteKey key;
  /// A probe gets no reply. How it went is noted in the remote's standing.
  bool isProbe = false;

  static auto fields(auto& self) { return std::tie(self.remote, self.key, self.isProbe); }
};

struct Upload {
  RemoteSpec remote;
  RemoteKey key;
  std::string value;
  int32_t sender = 0; ///< One sender's uploads are made in order.

  static auto fields(auto& self) {
    return std::tie(self.remote, self.key, self.value, self.sender);
  }
};

/// Its reply is one Progress with the bytes that wait to be uploaded.
struct BacklogRequest {
  static auto fields(auto&) { return std::tie(); }
};

/// The courier sends Progress while it finishes its uploads, and then ends.
struct FinishRequest {
  static auto fields(auto&) { return std::tie(); }
};

using CourierRequest = std::variant<Fetch, Upload, BacklogRequest, FinishRequest>;

struct Progress {
  uint64_t bytes = 0;

  static auto fields(auto& self) { return std::tie(self.bytes); }
};

/// A shared courier replies to an upload once it is queued, and a job's own once it has arrived.
struct Reply {
  std::optional<std::string> value;
  std::optional<RemoteFault> fault;

  static auto fields(auto& self) { return std::tie(self.value, self.fault); }
};

using CourierMessage = std::variant<Progress, Reply>;

} // namespace cairn
