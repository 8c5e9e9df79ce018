// What the store does when its files are damaged, or cannot be written.
#include "store/index.h"
#include "store/testing.h"

#include <gmock/gmock.h>

#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

namespace cairn {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class RepairTest : public StoreFixture {
protected:
  static constexpr uint64_t count = 8;

  /// Damages one copy of a store after another. Each must never lie, and must heal as jobs go on.
  void forEachDamage(int rounds, function_ref<void(const std::string&, std::mt19937_64&)> damage) {
    std::vector<SampleResult> results;
    for (uint64_t number = 0; number < count; ++number) {
      must(open(200'000)->commit(results.emplace_back(number).batch));
      open()->markUsed(actionKey(number));
      if (number == count / 2)
        must(open()->collect());
    }
    const std::string original = scratch.path("original");
    fs::copy(root, original, fs::copy_options::recursive);
    std::mt19937_64 random = seeded(1);
    for (const std::string& file : filesIn(original))
      for (int round = 0; round < (file.ends_with("index") ? 8 * rounds : rounds); ++round) {
        SCOPED_TRACE(file + " " + std::to_string(round));
        fs::remove_all(root);
        fs::copy(original, root, fs::copy_options::recursive);
        const auto store = open();
        if (round % 2 == 1) // Half of the time the damage strikes an index that is open.
          store->contains(results[0].output);
        damage(root + file.substr(original.size()), random);
        expectHealing(*store, results);
      }
  }

  static void expectHealing(Store& store, ArrayRef<SampleResult> results) {
    for (const SampleResult& result : results) {
      const State state = result.stateIn(store);
      ASSERT_NE(state, State::Wrong);
      if (state != State::Whole)
        must(store.commit(result.batch));
      ASSERT_TRUE(result.isWholeIn(store));
    }
    static const SampleResult another(count);
    must(store.commit(another.batch));
    must(store.collect());
    EXPECT_TRUE(another.isWholeIn(store));
  }

  std::pair<std::string, uint64_t> placeOf(const ObjectId& id) const {
    const auto location = must(store::Index(dataFile("index")).locate(store::Name::of(id)));
    const store::Folder folder = must(store::Folder::open(root));
    return {store::Packs(folder, 0).path(location->pack), location->offset};
  }

  /// Runs `body` in a process in which `root` is a file system of its own.
  template <class Body> void onOwnFileSystem(const char* options, Body body) {
    constexpr int notPermitted = 77;
    fs::create_directory(root);
    const int status = finishChild(startChild([&] {
      if (::unshare(CLONE_NEWNS) != 0 ||
          ::mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
          ::mount("tmpfs", root.c_str(), "tmpfs", 0, options) != 0)
        ::_exit(notPermitted);
      body();
      return !HasFailure();
    }));
    if (WEXITSTATUS(status) == notPermitted)
      GTEST_SKIP() << "mounting is not permitted here";
    EXPECT_EQ(status, 0);
  }

  void expectReadOnly(StringRef reason) const {
    const auto store = open(1000);
    EXPECT_EQ(countWhole(*store, count), count);
    EXPECT_TRUE(store->hint(hintKey(1)));
    store->markUsed(actionKey(1));
    EXPECT_EQ(must(store->usage()).entries, count);
    EXPECT_THAT(toString(store->commit(SampleResult(count).batch)), HasSubstr(reason));
    EXPECT_THAT(toString(store->trim()), HasSubstr(reason));
    EXPECT_THAT(toString(store->clear()), HasSubstr(reason));
  }

  /// Commits until it fails, and gives the number of results that went in.
  static uint64_t fillUp(Store& store, size_t size, StringRef reason) {
    uint64_t stored = 0;
    while (!llvm::errorToBool(store.commit(SampleResult(stored, size).batch)))
      ++stored;
    EXPECT_THAT(toString(store.commit(SampleResult(stored, 3'000'000).batch)), HasSubstr(reason));
    EXPECT_EQ(countWhole(store, stored, size), stored);
    return stored;
  }
};

TEST_F(RepairTest, SurvivesAFlippedByteInAnyFile) {
  forEachDamage(25, [](const std::string& file, std::mt19937_64& random) {
    flip(file, random() % fs::file_size(file), 1 + random() % 255);
  });
}

TEST_F(RepairTest, SurvivesTheTruncationOfAnyFile) {
  forEachDamage(6, [](const std::string& file, std::mt19937_64& random) {
    fs::resize_file(file, random() % 4 == 0 ? 0 : random() % fs::file_size(file));
  });
}

TEST_F(RepairTest, SurvivesGarbageInAnyFile) {
  forEachDamage(6, [](const std::string& file, std::mt19937_64& random) {
    const size_t size = fs::file_size(file), start = random() % 3 == 0 ? 0 : random() % size;
    const size_t length = 1 + random() % (size - start);
    patch(file, start, random() % 2 == 0 ? noise(random(), length) : std::string(length, 0));
  });
}

TEST_F(RepairTest, SurvivesTheLossOfAnyFile) {
  forEachDamage(2, [](const std::string& file, std::mt19937_64&) { fs::remove(file); });
}

TEST_F(RepairTest, RebuildsTheIndexWithoutAMiss) {
  fill(*open(1'000'000), 100);
  fs::remove(dataFile("index"));
  EXPECT_EQ(countWhole(*open(), 100), 100U);
  fs::resize_file(dataFile("index"), 8192);
  EXPECT_EQ(countWhole(*open(), 100), 100U);
  patch(dataFile("index"), 0, noise(1, 100'000));
  EXPECT_EQ(countWhole(*open(), 100), 100U);
}

TEST_F(RepairTest, AWrongIndexYieldsNoOtherRecord) {
  using namespace store;
  fill(*open(), 2);
  const SampleResult first(0), second(1);
  const auto location = must(Index(dataFile("index")).locate(Name::of(second.output)));
  must(putRows(dataFile("index"), recordRow(Name::of(first.output), *location)));
  const auto store = open();
  EXPECT_THAT(failureOf(store->load(first.output)), HasSubstr(".pack is damaged"));
  EXPECT_FALSE(store->contains(first.output));
}

TEST_F(RepairTest, AnEntryThatCannotBeOpenedIsNotAmendedAsIfItWereAbsent) {
  Batch batch;
  batch.amendments.push_back({actionKey(0), [](const std::optional<Object>& before) {
                                return Object{{}, before.value_or(Object()).bytes + "x"};
                              }});
  must(open()->commit(batch));
  const std::string pack = packFiles().at(0), aside = scratch.path("aside");
  fs::rename(pack, aside);
  fs::create_symlink(pack, pack);
  EXPECT_THAT(toString(open()->commit(batch)), HasSubstr("cannot open " + pack));
  fs::rename(aside, pack);
  must(open()->commit(batch));
  EXPECT_EQ(must(open()->find(actionKey(0)))->bytes, "xx");
}

TEST_F(RepairTest, TornAndDamagedRecordsHideNoLaterOnes) {
  fill(*open(), 3);
  const std::string pack = packFiles().at(0);
  const auto [path, offset] = placeOf(SampleResult(1).output);
  must(appendToFile(pack, must(readFile(pack)).substr(offset, 500)));
  fill(*open(), count);
  flip(path, offset + 35);
  fs::remove(dataFile("index"));
  const auto store = open();
  EXPECT_EQ(SampleResult(1).stateIn(*store), State::Absent);
  EXPECT_EQ(countWhole(*store, count), count - 1);
}

TEST_F(RepairTest, TheFirstCommitOfABootAuditsTheIndex) {
  const store::Folder folder = must(store::Folder::open(root));
  const auto commitAfterReboot = [&](uint64_t number) {
    must(store::Packs(folder, 0).saveState({.boot = 1}));
    must(open()->commit({.hints = {{hintKey(number), "new"}}}));
  };
  fill(*open(), 200);
  commitAfterReboot(1000);
  EXPECT_TRUE(open()->hint(hintKey(1))) << "a sound index is kept";

  // The pages of the objects are lost. A commit of a hint alone would never come across them.
  const std::string index = must(readFile(dataFile("index")));
  const std::string wanted = SampleResult(5).output.digest.raw().take_front(20).str();
  for (size_t at = index.find(wanted); at != std::string::npos; at = index.find(wanted, at + 1))
    patch(dataFile("index"), at / 4096 * 4096, std::string(4096, 0));
  commitAfterReboot(1001);
  EXPECT_FALSE(open()->hint(hintKey(1)));
  EXPECT_EQ(countWhole(*open(), 200), 200U);
}

TEST_F(RepairTest, CheckFindsAndRemovesDamage) {
  const auto store = open();
  fill(*store, count);
  Batch forged;
  forged.objects.push_back({objectId("promised"), ObjectKind::Output, {{}, "delivered"}});
  must(store->commit(forged));
  for (const uint64_t number : {2, 5}) {
    const auto [path, offset] = placeOf(SampleResult(number).output);
    flip(path, offset + (number == 2 ? 20 : 500));
  }
  CheckReport report = must(store->check());
  EXPECT_EQ(report.soundRecords, 7 + 3 * count - 2);
  EXPECT_EQ(report.damagedRecords, 3U);
  EXPECT_EQ(report.droppedEntries, 2U);
  EXPECT_EQ(SampleResult(2).stateIn(*store), State::Absent);
  EXPECT_EQ(countWhole(*store, count), count - 2);
  EXPECT_TRUE(store->hint(hintKey(1)));

  report = must(store->check());
  EXPECT_EQ(report.damagedRecords + report.droppedEntries, 0U);
}

TEST_F(RepairTest, CheckCountsWhatWasCutOff) {
  fill(*open(), count);
  fs::resize_file(packFiles().at(0), fs::file_size(packFiles().at(0)) - 1);
  EXPECT_EQ(must(open()->check()).damagedRecords, 1U);
  EXPECT_EQ(must(open()->check()).damagedRecords, 0U);
  patch(dataFile("index"), 0, noise(1, 100));
  must(open()->check());
  EXPECT_EQ(countWhole(*open(), count), count - 1);
}

TEST_F(RepairTest, ServesHitsWithoutWritePermission) {
  fill(*open(), count);
  for (const auto& entry : fs::recursive_directory_iterator(scratch.path("")))
    fs::permissions(entry, fs::perms(entry.is_directory() ? 0555 : 0444));
  fs::permissions(scratch.path(""), fs::perms(0755));
  EXPECT_EQ(0, finishChild(startChild([&] {
              constexpr uid_t nobody = 65534;
              if (::geteuid() == 0 && ::setuid(nobody) != 0)
                return false;
              expectReadOnly("Permission denied");
              return !HasFailure();
            })));
  for (const auto& entry : fs::recursive_directory_iterator(scratch.path("")))
    fs::permissions(entry, fs::perms(0700));
}

TEST_F(RepairTest, ServesHitsFromAReadOnlyMount) {
  onOwnFileSystem("size=2m", [&] {
    fill(*open(), count);
    ASSERT_EQ(::mount(nullptr, root.c_str(), nullptr, MS_REMOUNT | MS_RDONLY, nullptr), 0);
    expectReadOnly("Read-only file system");
  });
}

TEST_F(RepairTest, SurvivesAFileSizeLimit) {
  for (const size_t size : {10, 20'000}) { // First the index meets the limit, and then a pack.
    fs::remove_all(root);
    EXPECT_EQ(0, finishChild(startChild([&] {
                const rlimit limit{150'000, 150'000};
                ::setrlimit(RLIMIT_FSIZE, &limit);
                return fillUp(*open(), size, "File too large") > 3 && !HasFailure();
              })));
    fill(*open(), 100, size);
    EXPECT_EQ(countWhole(*open(), 100, size), 100U);
    EXPECT_EQ(must(open()->check()).damagedRecords, 0U);
  }
}

TEST_F(RepairTest, CollectsOnAFullDisk) {
  onOwnFileSystem("size=2m", [&] {
    const uint64_t stored = fillUp(*open(2'000'000), 10'000, "No space left");
    EXPECT_GT(stored, 100U);
    const auto store = open(1'000'000);
    store->markUsed(actionKey(1));
    must(store->collect());
    EXPECT_LE(bytesOnDisk(), 1'000'000U);
    EXPECT_TRUE(SampleResult(stored - 1, 10'000).isWholeIn(*store));
    EXPECT_GT(countWhole(*store, stored, 10'000), 40U);
  });
}

TEST_F(RepairTest, StartsOnADiskWithAnyAmountOfRoom) {
  onOwnFileSystem("size=256k", [&] {
    for (size_t room = 0; room <= (64 << 10); room += 4096) {
      fs::remove_all(root + "/cairn.store");
      scratch.put("store/ballast", std::string((252 << 10) - room, 'x'));
      const auto store = orNothing(Store::open(root, 0));
      if (store && !llvm::errorToBool((*store)->commit(SampleResult(0).batch)))
        EXPECT_EQ(countWhole(**store, 1), 1U);
      fs::remove(root + "/ballast");
      fill(*open(), 2);
      EXPECT_EQ(countWhole(*open(), 2), 2U);
    }
  });
}

} // namespace
} // namespace cairn
