#include "store/renewal.h"
#include "store/testing.h"

#include <set>

namespace cairn {
namespace {

namespace fs = std::filesystem;
using CollectorTest = StoreFixture;
constexpr uint64_t limit = 1'000'000;
constexpr size_t size = 20'000;

TEST_F(CollectorTest, EvictsInTheOrderOfLastUse) {
  for (const bool rebuild : {false, true}) {
    const auto store = open(limit);
    must(store->clear());
    fill(*store, 80, size);
    std::vector<uint64_t> order(80);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), seeded(1));
    for (const uint64_t number : order)
      store->markUsed(actionKey(number));
    if (rebuild)
      fs::remove(dataFile("index"));
    const uint64_t before = bytesOnDisk();
    const CollectReport report = must(store->collect());
    EXPECT_LE(bytesOnDisk(), limit * 9 / 10);
    EXPECT_GE(bytesOnDisk(), limit * 7 / 10);
    if (!rebuild)
      EXPECT_EQ(report.freedBytes, before - bytesOnDisk());
    for (size_t i = 0; i < order.size(); ++i)
      EXPECT_EQ(SampleResult(order[i], size).stateIn(*store),
                i < report.evictedEntries ? State::Absent : State::Whole);
  }
}

TEST_F(CollectorTest, SparesWhatIsAnchoredWhileItsFileIsUnchanged) {
  const auto store = open(limit);
  fill(*store, 4, size);
  Batch batch;
  for (const uint64_t number : {0, 1, 2}) {
    const std::string path = scratch.put(Twine(number), "file");
    batch.anchors.push_back({path, *statPath(path), {actionKey(number), actionKey(999)}});
  }
  batch.anchors[0].objects = {SampleResult(3, size).output};
  batch.anchors[0].content = batch.anchors[1].content = objectId("file");
  EXPECT_FALSE(store->hasAnchor(batch.anchors[0]));
  must(store->commit(batch));
  EXPECT_TRUE(store->hasAnchor(batch.anchors[0]));
  fs::rename(scratch.put("again", "file"), scratch.path("0"));
  fs::rename(scratch.put("again", "else"), scratch.path("1"));
  fs::remove(scratch.path("2"));
  const auto crowd = [&](uint64_t first) {
    for (uint64_t number = first; number < first + 60; ++number)
      must(store->commit(SampleResult(number, size).batch));
    must(store->trim());
  };
  crowd(100);
  EXPECT_EQ(countWhole(*store, 4, size), 1U);
  EXPECT_TRUE(SampleResult(0, size).isWholeIn(*store));
  EXPECT_TRUE(store->contains(SampleResult(3, size).output));
  fs::remove(scratch.path("0"));
  crowd(200);
  EXPECT_EQ(countWhole(*store, 4, size), 0U);
}

TEST_F(CollectorTest, HonoursItsLimitAfterEveryTrim) {
  for (const size_t resultSize : {10, 3000, 150'000}) {
    const auto store = open(limit);
    must(store->clear());
    const uint64_t count = 3 * limit / (resultSize + 2000);
    for (uint64_t number = 0; number < count; ++number) {
      const SampleResult result(number, resultSize);
      must(store->commit(result.batch));
      store->markUsed(actionKey(0));
      must(store->trim());
      ASSERT_LE(bytesOnDisk(), limit);
      ASSERT_TRUE(result.isWholeIn(*store));
    }
    EXPECT_EQ(countWhole(*store, 2, resultSize), 1U);
    EXPECT_GT(bytesOnDisk(), limit / 2);
  }
}

TEST_F(CollectorTest, ShrinksToALowerLimit) {
  fill(*open(), 300, size);
  const auto store = open(limit);
  must(store->trim());
  EXPECT_LE(bytesOnDisk(), limit);
  EXPECT_TRUE(SampleResult(280, size).isWholeIn(*store));
}

TEST_F(CollectorTest, TouchesNothingWithinTheLimit) {
  const auto store = open(limit);
  fill(*store, 40, size);
  ASSERT_GT(bytesOnDisk(), limit * 85 / 100);
  const auto index = statPath(dataFile("index"));
  must(store->trim());
  EXPECT_EQ(statPath(dataFile("index")), index);
  EXPECT_EQ(must(store->collect()).evictedEntries, 0U);
}

TEST_F(CollectorTest, DropsWhatNoEntryLeadsTo) {
  const auto store = open();
  fill(*store, 2, size);
  must(store->commit({.entries = {{actionKey(0), {{}, "replaced"}}}}));
  EXPECT_GT(must(store->collect()).freedBytes, size);
  EXPECT_FALSE(store->contains(SampleResult(0, size).output));
  EXPECT_TRUE(SampleResult(1, size).isWholeIn(*store));
  EXPECT_LT(fs::file_size(packFiles().at(0)), size + 2000);
}

TEST_F(CollectorTest, AResultAboveTheLimitGoesAlone) {
  const auto store = open(limit);
  fill(*store, 10, size);
  must(store->commit(SampleResult(10, 2 * limit).batch));
  must(store->trim());
  EXPECT_LE(bytesOnDisk(), limit);
  EXPECT_EQ(countWhole(*store, 10, size), 10U);
}

TEST_F(CollectorTest, BoundsTheHints) {
  const auto store = open(limit);
  fill(*store, 10, size);
  for (uint64_t number = 100; number < 1500; ++number) {
    must(store->commit({.hints = {{hintKey(number), noise(number, 1000 + number % 2 * 4000)}}}));
    must(store->trim());
  }
  EXPECT_LE(bytesOnDisk(), limit);
  EXPECT_FALSE(store->hint(hintKey(100)));
  EXPECT_TRUE(store->hint(hintKey(1490)));
  EXPECT_EQ(countWhole(*store, 10, size), 10U);
}

TEST_F(CollectorTest, HitsAloneDoNotGrowTheStore) {
  const auto store = open(limit);
  fill(*store, 10);
  const uint64_t before = bytesOnDisk();
  for (uint64_t round = 0; round < 10'000; ++round)
    store->markUsed({actionKey(round % 10), actionKey(3)});
  EXPECT_LT(bytesOnDisk() - before, limit / 100);
}

TEST_F(CollectorTest, MergesSmallPacks) {
  const auto store = open();
  for (uint64_t number = 0; number < 30; ++number) {
    must(store->commit(SampleResult(number).batch));
    must(store->collect());
  }
  EXPECT_LT(packFiles().size(), 8U);
  EXPECT_EQ(countWhole(*store, 30), 30U);
}

TEST_F(CollectorTest, EvictedEntriesThatARebuildRevivesGoFirstAgain) {
  const auto store = open(limit);
  fill(*store, 600);
  must(store->trim());
  fs::remove(dataFile("index"));
  must(open(limit / 2)->collect());
  const uint64_t kept = must(store->usage()).entries;
  EXPECT_GT(kept, 50U);
  EXPECT_EQ(countWhole(*store, 600 - kept), 0U);
}

TEST_F(CollectorTest, ACommitDuringCollectionRevivesWhatItRefersTo) {
  using namespace store;
  const auto store = open();
  fill(*store, 2);
  Parts parts(must(Folder::open(root)), 0);
  const Lock lock = must(parts.folder.lockUpkeep(briefWait));
  Renewal renewal = must(Renewal::begin(parts));
  Catalog nothingKept(parts.packs, must(itemsIn(parts.index)));

  must(store->commit({.entries = SampleResult(1).batch.entries}));
  must(renewal.finish(nothingKept, {renewal.closedPacks().begin()->first}, 0));
  EXPECT_EQ(SampleResult(0).stateIn(*store), State::Absent);
  EXPECT_TRUE(SampleResult(1).isWholeIn(*store));
}

} // namespace
} // namespace cairn
