#include "job/fact_checker.h"
#include "job/workspace.h"
#include "support/testing.h"

#include <gmock/gmock.h>

#include <random>
#include <thread>

#include <unistd.h>

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class FactCheckerTest : public testing::TestWithParam<int> {
protected:
  FactList record(ArrayRef<std::string> names) {
    Workspace space(*store);
    FactRecorder recorder;
    for (const std::string& name : names) {
      const std::string path = scratch.path(name);
      if (const auto digest = orNothing(space.digests.of(path)))
        recorder.read(path, digest->status, digest->content);
      else
        recorder.lookUp(path);
      recorder.observed(FactKind::RealPath, path);
    }
    return FactList::from(recorder.facts());
  }

  /// As one job would: with the stamps of the checks before, and leaving its own.
  std::vector<Change> check(const FactList& facts) {
    Workspace space(*store);
    std::vector<Change> changes = space.checker.findChanges(facts, {Digest::of(facts.bytes())});
    must(store->commit(space.pending));
    return changes;
  }

  static void settle() { std::this_thread::sleep_for(std::chrono::milliseconds(120)); }

  ScratchFolder scratch;
  std::unique_ptr<Store> store = must(Store::open(scratch.path("store"), 0));
};

TEST_F(FactCheckerTest, SeesAnEditThatKeepsSizeAndTime) {
  const std::string path = scratch.put("d/a.h", "one");
  settle();
  const FactList facts = record({"d/a.h"});
  EXPECT_THAT(check(facts), IsEmpty());

  struct stat before;
  ASSERT_EQ(::stat(path.c_str(), &before), 0);
  scratch.put("d/a.h", "two");
  const std::array times{before.st_atim, before.st_mtim};
  ASSERT_EQ(::utimensat(AT_FDCWD, path.c_str(), times.data(), 0), 0);
  EXPECT_THAT(check(facts), ElementsAre(Change{FactKind::Content, path}));
  scratch.put("d/a.h", "one");
  EXPECT_THAT(check(facts), IsEmpty());
}

TEST_F(FactCheckerTest, SeesAFolderMoveUnderItsStamp) {
  scratch.put("real/a.h", "a");
  scratch.put("real/b.h", "b");
  scratch.put("other/keep", "");
  ASSERT_EQ(::symlink("real", scratch.path("link").c_str()), 0);
  settle();
  const FactList facts = record({"link/a.h", "link/b.h"});
  EXPECT_THAT(check(facts), IsEmpty());
  ASSERT_EQ(::rename(scratch.path("real").c_str(), scratch.path("other/real").c_str()), 0);
  ASSERT_EQ(::symlink("other/real", scratch.path("real").c_str()), 0);
  EXPECT_THAT(check(facts), ElementsAre(Change{FactKind::RealPath, scratch.path("link/a.h")}));
}

TEST_F(FactCheckerTest, ListSurvivesExpansion) {
  scratch.put("d/a.h", "a");
  ASSERT_EQ(::symlink("d", scratch.path("e").c_str()), 0);
  const FactList facts = record({"d/a.h", "e/a.h", "d", "d/absent"});
  EXPECT_EQ(FactList::from(facts.expand()).bytes(), facts.bytes());
  EXPECT_EQ(facts.stateOf(scratch.path("d/a.h"))->alias,
            facts.stateOf(scratch.path("e/a.h"))->alias);
  EXPECT_EQ(facts.stateOf(scratch.path("d/absent"))->kind, FactKind::Absent);
  EXPECT_EQ(facts.stateOf(scratch.path("d/unasked")), nullptr);
}

INSTANTIATE_TEST_SUITE_P(Seeds, FactCheckerTest, testing::Range(0, 3));

// The oracle is a fresh recording, which knows nothing of stamps.
TEST_P(FactCheckerTest, AgreesWithRecordingAfresh) {
  const std::vector<std::string> names{"d/a", "d/b", "d/c", "d/e", "f/a", "f/b", "g/a", "g/b"};
  std::mt19937 random(GetParam());
  const auto any = [&] { return names[random() % names.size()]; };
  scratch.put("d/a", "1");
  scratch.put("f/a", "1");
  for (int round = 0; round < 60; ++round) {
    if (round % 6 == 0)
      settle();
    const FactList facts = record(names);
    ASSERT_THAT(check(facts), IsEmpty());

    const std::string name = any(), path = scratch.path(name), other = scratch.path(any());
    if (random() % 4 != 0 || !statPath(path))
      ::unlink(path.c_str());
    const unsigned action = random() % 5;
    // A loop of links would be an error, not a fact.
    const bool isLink = S_ISLNK(statLink(other).value_or(FileStat()).mode);
    if (action < 2)
      scratch.put(name, action == 0 ? "1" : "2");
    else if (action == 2 && !isLink)
      std::ignore = ::link(other.c_str(), path.c_str());
    else if (action == 3 && path != other && !isLink)
      std::ignore = ::symlink(other.c_str(), path.c_str());
    ASSERT_EQ(check(facts).empty(), record(names).bytes() == facts.bytes()) << "round " << round;
  }
}

} // namespace
} // namespace cairn
