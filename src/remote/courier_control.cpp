#include "remote/courier_control.h"

#include "daemon/address.h"
#include "daemon/life.h"
#include "job/counters.h"
#include "remote/pace.h"
#include "remote/protocol.h"

namespace cairn {
namespace {

using namespace std::chrono_literals;

/// The courier gives up on a silent remote by itself. This is for one that a dead file system
/// holds.
constexpr auto stuckAfter = 60s;
constexpr auto answerPatience = 2s;

/// False if the courier does not end by itself.
bool awaitEnd(const Channel& courier) {
  Pace pace(/*leastBytesPerSecond=*/1);
  while (pace.timeLeft(stuckAfter) > 0ms && courier.waitForInput(answerPatience)) {
    const auto progress = orNothing(courier.receive<Progress>());
    if (!progress)
      return true;
    pace.advance(progress->bytes);
  }
  return false;
}

} // namespace

std::vector<CourierStatus> queryCouriers(const std::string& storeFolder) {
  std::vector<CourierStatus> all;
  for (const Channel& courier : connectToAll(Daemon::Courier, storeFolder)) {
    courier.limitStalls(answerPatience);
    llvm::consumeError(courier.send(CourierRequest(BacklogRequest{})));
    const Progress backlog = orNothing(courier.receive<Progress>()).value_or(Progress());
    all.push_back({ownPeerOf(courier).value_or(0), backlog.bytes});
  }
  return all;
}

size_t stopCouriers(const std::string& storeFolder) {
  const std::vector<Channel> couriers = connectToAll(Daemon::Courier, storeFolder);
  for (const Channel& courier : couriers) {
    llvm::consumeError(courier.send(CourierRequest(FinishRequest{})));
    if (!awaitEnd(courier))
      killDaemon(ownPeerOf(courier).value_or(0));
  }
  if (statPath(Counters::pathIn(storeFolder)))
    llvm::consumeError(Counters::update(storeFolder, std::mem_fn(&Counters::forgiveRemotes)));
  return couriers.size();
}

} // namespace cairn
