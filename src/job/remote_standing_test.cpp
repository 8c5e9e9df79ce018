#include "job/remote_standing.h"

#include <gtest/gtest.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;
using Duration = RemoteStanding::Duration;

constexpr Duration patience = 1200ms;

FileTime at(Duration time) { return (time + 1000h).count(); }

TEST(RemoteStanding, AQuickRemoteNeverRests) {
  RemoteStanding standing;
  for (Duration now = 0s; now < 1h; now += 1s) {
    const Duration wait = now % 100s == 0s ? 200ms : 20ms;
    standing.charge({at(now), at(now + wait), answerAllowance}, patience);
    ASSERT_GT(standing.patienceLeft(patience), 1s);
  }
}

TEST(RemoteStanding, WaitsAddUpUnlessTheyOverlap) {
  RemoteStanding standing;
  for (int job = 0; job < 64; ++job)
    standing.charge({at(0s), at(450ms), answerAllowance}, patience);
  EXPECT_EQ(standing.patienceLeft(patience), 800ms);
  standing.charge({at(1s), at(1500ms)}, patience);
  EXPECT_EQ(standing.patienceLeft(patience), 300ms);
  standing.credit(1min);
  EXPECT_EQ(standing.patienceLeft(patience), patience);
}

TEST(RemoteStanding, ARemoteThatFailsAllButItsProbesCostsLittle) {
  RemoteStanding standing;
  Duration lost = 0s;
  for (Duration now = 0s; now < 15s; now += 10ms) {
    standing.use(at(now));
    if (const Duration left = standing.patienceLeft(patience); left > 0s) {
      standing.charge({at(now), at(now + left)}, patience);
      lost += left;
      now += left;
    } else if (standing.claimProbe(at(now))) {
      standing.noteAnsweredProbe(/*isPromising=*/true, patience);
    }
  }
  EXPECT_GT(lost, patience);
  EXPECT_LT(lost, 2s);
}

TEST(RemoteStanding, TheNextBuildStartsAfresh) {
  RemoteStanding standing;
  standing.use(at(0s));
  standing.charge({at(0s), at(1min)}, patience);
  standing.use(at(2min));
  EXPECT_EQ(standing.patienceLeft(patience), 0s);
  standing.use(at(10min));
  EXPECT_EQ(standing.patienceLeft(patience), patience);
}

} // namespace
} // namespace cairn
