#include "job/remote_standing.h"

#include "job/wording.h"

namespace cairn {
namespace {

using namespace std::chrono_literals;
using Duration = RemoteStanding::Duration;

constexpr Duration pauseBetweenBuilds = 5min;
constexpr Duration firstProbeDelay = 500ms;
constexpr uint8_t mostDoublings = 9;

Duration debtOf(const RemoteStanding& standing) {
  return std::chrono::microseconds(standing.debtMicroseconds);
}

void setDebt(RemoteStanding& standing, Duration debt) {
  standing.debtMicroseconds = static_cast<uint32_t>(std::max(debt, 0ns) / 1us);
  if (standing.debtMicroseconds == 0)
    standing.probes = 0;
}

/// The clock may have been set back.
bool isWithin(Duration span, FileTime since, FileTime now) {
  return since > now - span.count() && since < now + span.count();
}

} // namespace

void RemoteStanding::use(FileTime now) {
  if (!isWithin(pauseBetweenBuilds, usedAt, now))
    *this = {.name = name};
  usedAt = now;
}

Duration RemoteStanding::patienceLeft(Duration patience) const {
  return std::max(patience - debtOf(*this), 0ns);
}

void RemoteStanding::charge(const Wait& wait, Duration patience) {
  const FileTime lateFrom = wait.start + wait.allowance.count();
  if (wait.end <= lateFrom) {
    // Otherwise a long build's rare hiccups would add up.
    if (patienceLeft(patience) > 0ns)
      credit(Duration(lateFrom - wait.end) / 10);
    return;
  }
  if (!isWithin(pauseBetweenBuilds, chargedUntil, wait.end))
    chargedUntil = 0;
  const Duration late(std::max<FileTime>(wait.end - std::max(lateFrom, chargedUntil), 0));
  setDebt(*this, std::min(debtOf(*this) + late, patience));
  chargedUntil = std::max(chargedUntil, wait.end);
  probedAt = wait.end;
}

void RemoteStanding::credit(Duration saved) { setDebt(*this, debtOf(*this) - saved); }

bool RemoteStanding::claimProbe(FileTime now) {
  const uint8_t doublings = std::min(probes, mostDoublings);
  if (isWithin(firstProbeDelay * (1 << doublings), probedAt, now))
    return false;
  probedAt = now;
  probes = doublings + 1;
  return true;
}

void RemoteStanding::noteAnsweredProbe(bool isPromising, Duration patience) {
  isSilent = 0;
  if (isPromising)
    setDebt(*this, std::min(debtOf(*this), patience - patience / 8));
}

std::optional<RemoteFault> RemoteStanding::fault() const {
  if (lastFault == 0 || lastFault > countOf<RemoteFault>)
    return std::nullopt;
  return static_cast<RemoteFault>(lastFault - 1);
}

} // namespace cairn
