#include "remote/courier_remotes.h"

#include "daemon/address.h"
#include "job/counters.h"
#include "remote/pace.h"

#include <unistd.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;

/// A transfer that a job waits for is given up below the first rate, in bytes a second. Below the
/// second it runs up a debt, which the hit may then pay.
constexpr uint64_t leastRate = 128 << 10;
constexpr uint64_t fairRate = 2 << 20;

/// For the courier to take a message, on a machine that the build keeps busy.
constexpr auto handOverPatience = 1s;
/// How often a silent courier is looked at.
constexpr auto glance = 100ms;

} // namespace

CourierRemotes::CourierRemotes(const Settings& settings, std::string (*findProgram)())
    : settings_(settings), findProgram_(findProgram) {}

std::optional<std::string> CourierRemotes::get(size_t remote, const RemoteKey& key) {
  const RemoteSpec& spec = settings_.remotes[remote];
  Duration patience = spec.patience();
  bool probes = false;
  updateStanding(spec, [&](RemoteStanding& standing) {
    patience = standing.patienceLeft(spec.patience());
    probes = patience == 0ns && standing.claimProbe(currentFileTime());
  });
  if (patience == 0ns) {
    countFault(spec, RemoteFault::Skipped);
    if (probes && llvm::errorToBool(send(Fetch{spec, key, /*isProbe=*/true})))
      hangUp();
    return std::nullopt;
  }
  Reply reply = awaitRemote(spec, Fetch{spec, key}, patience);
  if (reply.value)
    lastSource_ = remote;
  return std::move(reply.value);
}

void CourierRemotes::reportGarbage(size_t remote) {
  const RemoteSpec& spec = settings_.remotes[remote];
  countFault(spec, RemoteFault::Garbage);
  lastSource_.reset();
  updateStanding(spec, [&](RemoteStanding& standing) {
    standing.charge({lastWait_.start, lastWait_.end}, spec.patience());
  });
}

void CourierRemotes::put(size_t remote, const RemoteKey& key, std::string value) {
  const RemoteSpec& spec = settings_.remotes[remote];
  if (spec.isReadOnly || value.size() > maxRemoteValue)
    return;
  RemoteStanding standing;
  updateStanding(spec, [&](RemoteStanding& stored) { standing = stored; });
  const Duration patience = standing.patienceLeft(spec.patience());
  // A job's own courier ends with the job, which must therefore wait for the upload.
  if (patience == 0ns && (standing.isSilent != 0 || !settings_.server))
    return;
  job_ = job_ != 0 ? job_ : ::getpid();
  const CourierRequest request = Upload{spec, key, std::move(value), job_};
  if (!settings_.server)
    awaitRemote(spec, request, patience);
  else if (const auto fault = ask(request, handOverPatience).fault)
    countFault(spec, fault == RemoteFault::Slow ? RemoteFault::CourierError : *fault);
}

void CourierRemotes::settle(const JobReport& report) {
  const auto* hit = std::get_if<HitReport>(&report.outcome);
  if (hit == nullptr || !hit->isRemote || !lastSource_ || report.savedMicroseconds == 0)
    return;
  // The wait has been taken off the time saved, and has been charged too.
  updateStanding(settings_.remotes[*lastSource_], [&](RemoteStanding& standing) {
    standing.credit(std::chrono::microseconds(report.savedMicroseconds) +
                    Duration(lastWait_.end - lastWait_.start));
  });
}

void CourierRemotes::updateStanding(const RemoteSpec& remote,
                                    function_ref<void(RemoteStanding&)> change) const {
  llvm::consumeError(Counters::update(settings_.folder, [&](Counters& counters) {
    RemoteStanding& standing = counters.standingOf(remote);
    standing.use(currentFileTime());
    change(standing);
  }));
}

void CourierRemotes::countFault(const RemoteSpec& remote, RemoteFault fault) const {
  llvm::consumeError(Counters::update(settings_.folder,
                                      [&](Counters& counters) { counters.count(remote, fault); }));
}

/// Asks, and charges the remote for the wait.
Reply CourierRemotes::awaitRemote(const RemoteSpec& remote, const CourierRequest& request,
                                  Duration patience) {
  lastWait_ = {.start = currentFileTime()};
  Reply reply = ask(request, patience + answerAllowance);
  lastWait_.end = currentFileTime();
  if (const auto* upload = std::get_if<Upload>(&request); !reply.fault)
    lastWait_.allowance = answerAllowance + timeToMove(upload != nullptr ? upload->value.size()
                                                       : reply.value     ? reply.value->size()
                                                                         : 0,
                                                       fairRate);

  bool isExhausted = false;
  updateStanding(remote, [&](RemoteStanding& standing) {
    standing.charge(lastWait_, remote.patience());
    isExhausted = standing.patienceLeft(remote.patience()) == 0ns;
    standing.isSilent =
        reply.fault && Duration(lastWait_.end - lastWait_.start) >= remote.patience() / 2;
  });
  if (reply.fault || isExhausted)
    countFault(remote, reply.fault.value_or(RemoteFault::Slow));
  return reply;
}

Reply CourierRemotes::ask(const CourierRequest& request, Duration patience) {
  // A shared courier may end at any moment, and then the next one is tried.
  for (int tries = settings_.server ? 2 : 1;;) {
    Expected<Reply> reply = converse(request, patience);
    if (reply)
      return std::move(*reply);
    hangUp();
    const std::optional<RemoteFault> fault = toFault(reply.takeError());
    if (fault != RemoteFault::CourierError || --tries == 0)
      return {.fault = fault};
  }
}

Expected<Reply> CourierRemotes::converse(const CourierRequest& request, Duration patience) {
  CAIRN_TRY(send(request));
  Pace pace(leastRate);
  while (pace.timeLeft(patience) > 0ms) {
    if (!channel().waitForInput(std::min(pace.timeLeft(patience), glance))) {
      // A suspended courier would make every remote look slow, for ever.
      if (const auto courier = ownPeerOf(shared_);
          courier && stateOf(*courier) == ProcessState::Suspended)
        killDaemon(*courier);
      continue;
    }
    CAIRN_ASSIGN(CourierMessage message, channel().receive<CourierMessage>());
    if (auto* reply = std::get_if<Reply>(&message))
      return std::move(*reply);
    pace.advance(std::get<Progress>(message).bytes);
  }
  return remoteError(std::holds_alternative<Fetch>(request) && pace.hasBrokenOff(patience)
                         ? RemoteFault::CutShort
                         : RemoteFault::Slow);
}

Error CourierRemotes::send(const CourierRequest& request) {
  if (const pid_t self = ::getpid(); std::exchange(owner_, self) != self) {
    // In a forked child the descriptors may be closed, and their numbers taken by other files.
    std::ignore = own_.release(); // NOLINT(bugprone-unused-return-value)
    std::construct_at(&shared_);
  }
  if (!channel()) {
    const std::string program = findProgram_();
    DaemonCommand command{{program, settings_.folder}, {"CAIRN_REMOTE"}};
    if (settings_.server) {
      command.arguments.emplace_back("shared");
      CAIRN_ASSIGN(shared_,
                   reachDaemon(addressOf(Daemon::Courier, settings_.folder, program), command));
    } else {
      CAIRN_ASSIGN(own_, PrivateProcess::start(command));
    }
    channel().limitStalls(handOverPatience);
  }
  return channel().send(request);
}

void CourierRemotes::hangUp() {
  shared_ = Channel();
  own_.reset();
}

} // namespace cairn
