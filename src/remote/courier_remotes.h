// The launcher's side of the remotes. It has a courier do the work, and keeps the time: however a
// remote, a resolver or a file system hangs, a job waits only as long as the remote's standing lets
// it.
#pragma once

#include "daemon/life.h"
#include "job/remote_standing.h"
#include "job/report.h"
#include "job/settings.h"
#include "remote/protocol.h"

namespace cairn {

class CourierRemotes : public Remotes {
public:
  /// `findProgram` gives the courier's path. Nothing is done until a remote is used.
  CourierRemotes(const Settings& settings, std::string (*findProgram)());

  size_t count() const override { return settings_.remotes.size(); }
  bool isWritable(size_t remote) const override { return !settings_.remotes[remote].isReadOnly; }
  std::optional<std::string> get(size_t remote, const RemoteKey& key) override;
  void reportGarbage(size_t remote) override;
  void put(size_t remote, const RemoteKey& key, std::string value) override;

  /// Credits the remote that served the job with the time that it saved.
  void settle(const JobReport& report);

private:
  using Duration = RemoteStanding::Duration;

  void updateStanding(const RemoteSpec& remote, function_ref<void(RemoteStanding&)> change) const;
  void countFault(const RemoteSpec& remote, RemoteFault fault) const;
  Reply awaitRemote(const RemoteSpec& remote, const CourierRequest& request, Duration patience);
  Reply ask(const CourierRequest& request, Duration patience);
  Expected<Reply> converse(const CourierRequest& request, Duration patience);
  Error send(const CourierRequest& request);
  const Channel& channel() const { return own_ ? own_->channel() : shared_; }
  void hangUp();

  const Settings& settings_;
  std::string (*findProgram_)();
  pid_t job_ = 0;   ///< The process that first used a remote.
  pid_t owner_ = 0; ///< The process whose connection this is.
  Channel shared_;
  std::unique_ptr<PrivateProcess> own_; ///< With CAIRN_SERVER=0.
  RemoteStanding::Wait lastWait_;
  std::optional<size_t> lastSource_; ///< The remote that last gave a value.
};

} // namespace cairn
