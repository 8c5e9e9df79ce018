#include "job/counters.h"

#include <thread>

#include <sys/file.h>
#include <unistd.h>

namespace cairn {
namespace {

/// Gives up after half a second: a count is not worth waiting for a job that has been suspended.
void lockBriefly(int fd) {
  using namespace std::chrono_literals;
  for (auto pause = 50us;
       ::flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && pause < 300ms; pause *= 2)
    std::this_thread::sleep_for(pause);
}

} // namespace

Expected<Counters> Counters::read(const std::string& storeFolder) {
  Counters counters;
  if (!statPath(pathIn(storeFolder)))
    return counters;
  CAIRN_ASSIGN(const std::string bytes, readFile(pathIn(storeFolder)));
  bytes.copy(reinterpret_cast<char*>(&counters), sizeof counters);
  return counters;
}

Error Counters::add(const std::string& storeFolder, const JobReport& report) {
  return update(storeFolder, [&](Counters& counters) { counters.count(report); });
}

Error Counters::zero(const std::string& storeFolder) {
  return update(storeFolder, [](Counters& counters) { counters = {}; });
}

Error Counters::update(const std::string& storeFolder, function_ref<void(Counters&)> change) {
  CAIRN_ASSIGN(const Fd file, openFile(pathIn(storeFolder), O_RDWR | O_CREAT));
  lockBriefly(file.get());
  Counters counters;
  if (::pread(file.get(), &counters, sizeof counters, 0) < 0)
    return systemError("cannot read " + pathIn(storeFolder));
  change(counters);
  return writeAll(file.get(), {reinterpret_cast<const char*>(&counters), sizeof counters});
}

RemoteStanding& Counters::standingOf(const RemoteSpec& remote) {
  const uint64_t name = checksum(remote.name);
  if (auto* known = std::ranges::find(standings_, name, &RemoteStanding::name);
      known != standings_.end())
    return *known;
  return *std::ranges::min_element(standings_, {}, &RemoteStanding::usedAt) = {.name = name};
}

void Counters::forgiveRemotes() {
  for (RemoteStanding& standing : standings_)
    standing.credit(std::chrono::microseconds(standing.debtMicroseconds));
}

void Counters::count(const RemoteSpec& remote, RemoteFault fault) {
  remoteFaults_[static_cast<size_t>(fault)] += 1;
  if (fault != RemoteFault::Skipped)
    standingOf(remote).note(fault);
}

void Counters::count(const JobReport& report) {
  const auto add = [](Row& row, auto index, uint64_t amount = 1) {
    row[static_cast<size_t>(index)] += amount;
  };
  add(totals_, Total::SavedMicroseconds, report.savedMicroseconds);
  if (const auto* hit = std::get_if<HitReport>(&report.outcome)) {
    add(totals_, Total::Hits);
    add(totals_, Total::RemoteHits, hit->isRemote ? 1 : 0);
    add(totals_, Total::ContentKeyHits, hit->byContentKey ? 1 : 0);
  } else if (const auto* miss = std::get_if<MissReport>(&report.outcome)) {
    add(totals_, Total::Misses);
    add(totals_, Total::FragmentsReused, miss->reuse.fragments.reused);
    add(totals_, Total::FragmentsCompiled, miss->reuse.fragments.compiled);
    add(fragmentUses_, miss->reuse.fragments.use);
    add(totals_, Total::FailedCompiles, miss->exitCode != 0 ? 1 : 0);
    add(totals_, Total::BackendsSkipped, miss->reuse.skippedBackend ? 1 : 0);
    add(checkpoints_, miss->reuse.checkpoint);
  } else {
    add(totals_, Total::Bypasses);
    add(bypasses_, std::get<Bypass>(report.outcome).reason);
  }
}

} // namespace cairn
