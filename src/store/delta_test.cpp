#include "store/parts.h"
#include "store/renewal.h"
#include "store/testing.h"

#include <csignal>
#include <thread>

namespace cairn {
namespace {

namespace fs = std::filesystem;
constexpr size_t size = 30'000;

/// The versions of one object, each a small edit of the last and each with an entry.
class Lineage {
public:
  explicit Lineage(uint64_t seed, size_t bytes = size) : seed_(seed), first_(noise(seed, bytes)) {}

  std::string version(uint64_t number) const {
    std::string bytes = first_;
    for (uint64_t edit = 1; edit <= number; ++edit)
      bytes.insert(edit * 7919 % first_.size(), noise(seed_ + edit, 40));
    return bytes;
  }
  ObjectId id(uint64_t number) const { return objectId(version(number)); }
  ActionKey key(uint64_t number) const { return actionKey(seed_ * 1000 + number); }

  Batch batch(uint64_t number) const {
    Batch batch;
    const Kinship kinship{number == 0 ? std::nullopt : std::optional(id(number - 1))};
    batch.entries.push_back(
        {key(number), {{batch.add(ObjectKind::Output, {{}, version(number)}, kinship)}, ""}});
    return batch;
  }
  void commit(Store& store, uint64_t count) const {
    for (uint64_t number = 0; number < count; ++number)
      must(store.commit(batch(number)));
  }

  /// Other bytes than were written fail the test.
  bool loads(Store& store, uint64_t number) const {
    const auto object = orNothing(store.load(id(number))).value_or(std::nullopt);
    EXPECT_TRUE(!object || object->bytes == version(number));
    return object.has_value();
  }

private:
  uint64_t seed_;
  std::string first_;
};

class DeltaTest : public StoreFixture {
protected:
  store::Location locate(const ObjectId& id) const {
    return must(store::Index(dataFile("index")).locate(store::Name::of(id))).value();
  }
  std::string packOf(const store::Location& location) const {
    return store::Packs(must(store::Folder::open(root)), 0).path(location.pack);
  }
  size_t chainLength(const ObjectId& id) const {
    store::Parts parts(must(store::Folder::open(root)), 0);
    store::Loader loader(parts.packs);
    must(loader.image(store::Name::of(id), store::IndexFinder(parts.index)));
    return loader.chain().size();
  }

  Lineage lineage{1};
};

TEST_F(DeltaTest, VersionsTakeLittleRoomAndChainsStayShort) {
  const auto store = open();
  lineage.commit(*store, 40);
  EXPECT_LT(must(store->usage()).outputBytes, 2 * size);
  EXPECT_GT(must(store->usage()).rawOutputBytes, 40 * size);
  fs::remove(dataFile("index"));
  EXPECT_EQ(must(store->check()).damagedRecords, 0U);
  for (uint64_t number = 0; number < 40; ++number) {
    EXPECT_TRUE(lineage.loads(*store, number));
    EXPECT_LE(chainLength(lineage.id(number)), 5U);
  }
}

TEST_F(DeltaTest, AnObjectInChunksCanBeABase) {
  const auto store = open();
  const Lineage large(2, 3'000'000);
  large.commit(*store, 4);
  EXPECT_LT(must(store->usage()).outputBytes, 3'100'000U);
  EXPECT_TRUE(large.loads(*store, 3));
  EXPECT_LE(chainLength(large.id(3)), 3U);
}

TEST_F(DeltaTest, AnUnlikeOrAbsentEarlierVersionIsNoBase) {
  const auto store = open();
  lineage.commit(*store, 1);
  Batch batch;
  const ObjectId unlike = batch.add(ObjectKind::Output, {{}, noise(9, size)}, {lineage.id(0)});
  const ObjectId orphan = batch.add(ObjectKind::Output, {{}, lineage.version(2)}, {lineage.id(1)});
  must(store->commit(batch));
  EXPECT_EQ(chainLength(unlike), 1U);
  EXPECT_EQ(chainLength(orphan), 1U);
}

TEST_F(DeltaTest, AFamilyYieldsTheMostSimilarBase) {
  const auto store = open();
  for (const uint64_t number : {0, 5}) {
    for (uint64_t seed = 100; seed < 1000; seed += 100) {
      Batch batch;
      batch.add(ObjectKind::Output, {{}, Lineage(seed).version(number)}, {.family = "outputs"});
      must(store->commit(batch));
      EXPECT_TRUE(Lineage(seed).loads(*store, number));
    }
  }
  EXPECT_LT(must(store->usage()).outputBytes, 10 * size);
}

TEST_F(DeltaTest, SharedReferencesTakeNoRoomAndStillKeepTheirObjects) {
  const auto store = open();
  Batch first, second;
  Object list{.bytes = prose(1, 500)};
  for (uint64_t number = 0; number < 200; ++number)
    list.refs.push_back(first.add(ObjectKind::Source, {{}, noise(number, 10)}));
  const ObjectId earlier = first.add(ObjectKind::Metadata, list);
  list.refs[100] = second.add(ObjectKind::Source, {{}, "edited"});
  const ObjectId later = second.add(ObjectKind::Metadata, list, {earlier});
  second.entries.push_back({actionKey(1), {{later}, ""}});
  must(store->commit(first));
  must(store->commit(second));
  EXPECT_LT(locate(later).size, 200U);
  must(store->collect());
  EXPECT_TRUE(must(store->load(later)) == list);
  EXPECT_EQ(store->containsAll(list.refs), std::vector<bool>(200, true));
}

TEST_F(DeltaTest, KeepsNoLargeObjectThatOnlyItsBaseRefersTo) {
  constexpr uint64_t limit = 1'000'000, results = 20;
  const auto store = open(limit);
  fill(*store, results, 20'000);
  std::optional<ObjectId> earlier;
  for (uint64_t version = 0; version < 12; ++version) {
    Batch batch;
    const ObjectId header = batch.add(ObjectKind::Source, {{}, noise(100 + version, 200'000)});
    earlier = batch.add(ObjectKind::Metadata, {{header}, noise(99, 3000)}, {earlier});
    batch.entries.push_back({actionKey(100), {{*earlier}, ""}});
    must(store->commit(batch));
    must(store->trim());
  }
  EXPECT_EQ(countWhole(*store, results, 20'000), results);
}

TEST_F(DeltaTest, EvictionKeepsTheBasesOfWhatStays) {
  constexpr uint64_t limit = 600'000;
  const auto store = open(limit);
  lineage.commit(*store, 4);
  for (uint64_t number = 0; number < 60; ++number) {
    must(store->commit(SampleResult(number, 20'000).batch));
    store->markUsed(lineage.key(2));
    must(store->trim());
    ASSERT_LE(bytesOnDisk(), limit);
  }
  EXPECT_FALSE(must(store->find(lineage.key(0))));
  EXPECT_TRUE(lineage.loads(*store, 2));
  EXPECT_FALSE(lineage.loads(*store, 3));
  EXPECT_EQ(must(store->check()).damagedRecords, 0U);
}

TEST_F(DeltaTest, ADeltaCommittedDuringACollectionRevivesItsBase) {
  using namespace store;
  const auto store = open();
  lineage.commit(*store, 2);
  Parts parts(must(Folder::open(root)), 0);
  const Lock lock = must(parts.folder.lockUpkeep(briefWait));
  Renewal renewal = must(Renewal::begin(parts));
  Catalog nothingKept(parts.packs, must(itemsIn(parts.index)));
  must(store->commit(lineage.batch(2)));
  must(renewal.finish(nothingKept, {renewal.closedPacks().begin()->first}, 0));
  EXPECT_EQ(chainLength(lineage.id(2)), 3U);
  EXPECT_TRUE(lineage.loads(*store, 2));
}

TEST_F(DeltaTest, DamageAnywhereInAChainIsAMissThatTheNextCommitMends) {
  const Lineage small(3, 400);
  for (const uint64_t harmed : {0, 1, 2}) {
    for (uint64_t offset = 0;; offset += 3) {
      const auto store = open();
      must(store->clear());
      small.commit(*store, 3);
      ASSERT_EQ(chainLength(small.id(2)), 3U);
      const store::Location location = locate(small.id(harmed));
      if (offset >= location.size)
        break;
      flip(packOf(location), location.offset + offset, 1 << offset % 8);
      EXPECT_FALSE(small.loads(*store, 2)) << harmed << " " << offset;
      must(store->commit(small.batch(2)));
      EXPECT_TRUE(small.loads(*store, 2)) << harmed << " " << offset;
    }
  }
}

TEST_F(DeltaTest, ACheckDropsWhatNeededADamagedBase) {
  const auto store = open();
  lineage.commit(*store, 3);
  const store::Location location = locate(lineage.id(1));
  flip(packOf(location), location.end() - 5);
  EXPECT_EQ(must(store->check()).droppedEntries, 2U);
  EXPECT_TRUE(lineage.loads(*store, 0));
  EXPECT_FALSE(store->contains(lineage.id(2)));
}

TEST_F(DeltaTest, AKillDuringCompactionLosesNoVersion) {
  constexpr uint64_t lineages = 12, versions = 6;
  std::mt19937_64 random = seeded(1);
  for (uint64_t seed = 1; seed <= lineages; ++seed)
    Lineage(seed * 100).commit(*open(4'000'000), versions);
  for (int round = 0; round < 25; ++round) {
    // Each commit leaves garbage, so that every collection has packs to compact.
    const pid_t child = startChild([&] {
      const auto store = open(4'000'000);
      for (uint64_t number = 0;; ++number) {
        Batch batch = Lineage(number % lineages * 100 + 100).batch(versions + round);
        batch.add(ObjectKind::Output, {{}, noise(random(), 9000)});
        must(store->commit(batch));
        must(store->collect());
      }
      return true;
    });
    std::this_thread::sleep_for(std::chrono::microseconds(2000 + random() % 30'000));
    ::kill(child, SIGKILL);
    ASSERT_TRUE(WIFSIGNALED(finishChild(child)));
    const auto store = open();
    for (uint64_t seed = 1; seed <= lineages; ++seed) {
      const Lineage each(seed * 100);
      for (uint64_t number = 0; number <= versions + round; ++number)
        if (number < versions || must(store->find(each.key(number))))
          ASSERT_TRUE(each.loads(*store, number));
    }
  }
}

TEST_F(DeltaTest, LoadsManyAtOnce) {
  const auto store = open();
  Batch batch;
  std::vector<ObjectId> ids{objectId("absent")};
  for (uint64_t number = 0; number < 500; ++number)
    ids.push_back(batch.add(ObjectKind::Output, {{}, prose(number, number + 20)}));
  must(store->commit(batch));
  lineage.commit(*store, 2);
  ids.insert(ids.end(), {lineage.id(1), ids[7]});
  const auto objects = store->loadAll(ids);
  for (size_t i = 0; i < ids.size(); ++i)
    EXPECT_TRUE(objects[i] == must(store->load(ids[i])) && objects[i].has_value() == (i > 0)) << i;
  const auto entries = store->findAll({actionKey(0), lineage.key(1)});
  EXPECT_TRUE(!entries[0] && entries[1] == lineage.batch(1).entries[0].value);
}

} // namespace
} // namespace cairn
