// A bad remote must cost a whole build little, but a build is many processes that know nothing of
// each other. So they keep an account for each remote, among the store's counters.
//
// The time that jobs wait for it is a debt, beyond an allowance for each good answer; the time that
// its hits save pays the debt off. No job waits for longer than the patience that is left. When
// none is left the remote rests: jobs do without it, and it is only probed in the background, ever
// more rarely. A good probe gives it a little patience back.
#pragma once

#include "job/remote_fault.h"
#include "support/file.h"

namespace cairn {

/// What an ordinary network may take over an answer.
constexpr std::chrono::nanoseconds answerAllowance = std::chrono::milliseconds(50);

/// It is stored as it lies in memory. Any bytes are a valid value.
struct RemoteStanding {
  using Duration = std::chrono::nanoseconds;

  /// One wait of a job.
  struct Wait {
    FileTime start = 0;
    FileTime end = 0;
    Duration allowance{0};
  };

  uint64_t name = 0; ///< A checksum of the remote's.
  FileTime usedAt = 0;
  FileTime chargedUntil = 0;
  FileTime probedAt = 0;
  uint32_t debtMicroseconds = 0;
  uint8_t probes = 0;    ///< Since it was last free of debt.
  uint8_t isSilent = 0;  ///< It gave no answer at all, so uploads are not worth trying.
  uint8_t lastFault = 0; ///< One more than the fault's number, or 0.
  uint8_t unused = 0;

  /// Notes that a job turns to the remote. After a long pause that is a new build.
  void use(FileTime now);
  /// Zero while it rests.
  Duration patienceLeft(Duration patience) const;

  /// Waits that overlap count once, as they do for the build.
  void charge(const Wait& wait, Duration patience);
  void credit(Duration saved);

  /// Whether a probe is due. If so, the caller makes it.
  bool claimProbe(FileTime now);
  /// `isPromising` if the answer was quick, or held a value.
  void noteAnsweredProbe(bool isPromising, Duration patience);

  void note(RemoteFault fault) { lastFault = static_cast<uint8_t>(fault) + 1; }
  std::optional<RemoteFault> fault() const;
};

} // namespace cairn
