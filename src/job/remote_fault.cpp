#include "job/remote_fault.h"

#include "job/wording.h"

namespace cairn {
namespace {

constexpr auto wordings = makeWordings<RemoteFault>({
    {"unreachable", "the remote is down, or its name or folder was not found"},
    {"slow", "the remote was too slow, and timed out or used up the build's patience"},
    {"full", "the remote is full, or takes no value so large"},
    {"refused", "the remote refused the credentials, or denied the access"},
    {"tls", "the TLS handshake failed, or the certificate could not be verified"},
    {"garbage", "a reply was corrupt or endless, or not what was stored"},
    {"cut_short", "a reply was truncated"},
    {"server_error", "the remote answered with an error"},
    {"queue_full", "an upload was dropped, as too many were waiting"},
    {"courier_error", "cairn-courier did not start, or ended early"},
    {"skipped", "a job did without a remote that had cost too much time"},
});

class RemoteError : public llvm::ErrorInfo<RemoteError> {
public:
  static inline char ID = 0;
  RemoteFault fault;

  explicit RemoteError(RemoteFault fault) : fault(fault) {}
  void log(llvm::raw_ostream& stream) const override { stream << nameOf(fault); }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};

} // namespace

StringRef nameOf(RemoteFault fault) { return wordings[fault].name; }
StringRef describe(RemoteFault fault) { return wordings[fault].description; }

Error remoteError(RemoteFault fault) { return llvm::make_error<RemoteError>(fault); }

std::optional<RemoteFault> toFault(Error error) {
  std::optional<RemoteFault> fault;
  llvm::handleAllErrors(
      std::move(error), [&](const RemoteError& known) { fault = known.fault; },
      [&](const llvm::ErrorInfoBase&) { fault = RemoteFault::CourierError; });
  return fault;
}

} // namespace cairn
