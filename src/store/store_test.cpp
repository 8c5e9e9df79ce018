#include "store/folder.h"
#include "store/testing.h"

#include <gmock/gmock.h>

namespace cairn {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using StoreTest = StoreFixture;

TEST_F(StoreTest, GivesBackWhatWasCommitted) {
  const SampleResult result(1);
  EXPECT_EQ(result.stateIn(*open()), State::Absent);
  EXPECT_FALSE(open()->contains(result.output));
  must(open()->commit(result.batch));
  const auto store = open();
  EXPECT_TRUE(result.isWholeIn(*store));
  EXPECT_TRUE(store->contains(result.output));
  EXPECT_EQ(store->hint(hintKey(1)), result.batch.hints[0].bytes);
  EXPECT_EQ(store->hint(hintKey(2)), std::nullopt);
}

TEST_F(StoreTest, StreamsLargeObjectsInSmallPieces) {
  const auto store = open();
  const std::string bytes = prose(1, 3'000'000) + noise(2, 500'000);
  Batch batch;
  const ObjectId id = batch.add(ObjectKind::Output, {{}, bytes});
  must(store->commit(batch));
  std::string streamed;
  EXPECT_TRUE(must(store->stream(id, [&](StringRef piece) {
    EXPECT_LE(piece.size(), 256U << 10);
    streamed += piece;
    return Error::success();
  })));
  EXPECT_TRUE(streamed == bytes);
  EXPECT_LT(must(store->usage()).outputBytes, 1'000'000U);

  const auto refuse = [](StringRef) { return makeError("no room"); };
  EXPECT_EQ(failureOf(store->stream(id, refuse)), "no room");
  EXPECT_TRUE(store->contains(id));
  EXPECT_FALSE(must(store->stream(objectId("absent"), refuse)));
}

TEST_F(StoreTest, KeepsObjectsEntriesAndHintsApart) {
  const auto store = open();
  Batch batch;
  const Digest digest = batch.add(ObjectKind::Output, {}).digest;
  must(store->commit(batch));
  EXPECT_EQ(must(store->load({digest})), Object());
  EXPECT_EQ(must(store->find({digest})), std::nullopt);
  EXPECT_EQ(store->hint({digest}), std::nullopt);
}

TEST_F(StoreTest, LaterEntriesAndHintsReplaceEarlierOnes) {
  const auto reader = open();
  for (const std::string& text : {std::string("one"), noise(1, 70'000), std::string()}) {
    must(open()->commit({.entries = {{actionKey(1), {{}, "overruled"}}, {actionKey(1), {{}, text}}},
                         .hints = {{hintKey(1), text}}}));
    EXPECT_EQ(must(reader->find(actionKey(1)))->bytes, text);
    EXPECT_EQ(reader->hint(hintKey(1)), text);
  }
  fs::remove(dataFile("index"));
  EXPECT_EQ(must(reader->find(actionKey(1)))->bytes, "");
}

TEST_F(StoreTest, DropsAnOversizedHintAndNoOther) {
  const auto store = open();
  must(store->commit({.hints = {{hintKey(1), "small"}, {hintKey(2), "other"}}}));
  must(store->commit({.hints = {{hintKey(1), std::string(5 << 20, 'x')}}}));
  EXPECT_EQ(store->hint(hintKey(1)), std::nullopt);
  EXPECT_EQ(store->hint(hintKey(2)), "other");
}

TEST_F(StoreTest, KeepsLargeHints) {
  const auto reader = open();
  fill(*reader, 1);
  for (uint64_t number = 10; number < 20; ++number) {
    must(open()->commit({.hints = {{hintKey(number), noise(number, 1 << 20)}}}));
    EXPECT_TRUE(reader->hint(hintKey(number)) == noise(number, 1 << 20));
  }
  EXPECT_TRUE(reader->hint(hintKey(0)));
}

TEST_F(StoreTest, StoresAnObjectOnce) {
  const auto store = open();
  Batch batch;
  batch.add(ObjectKind::Output, {{}, noise(1, 10'000)});
  batch.add(ObjectKind::Output, {{}, noise(1, 10'000)});
  must(store->commit(batch));
  must(store->commit(batch));
  EXPECT_LT(fs::file_size(packFiles().at(0)), 11'000U);
}

TEST_F(StoreTest, RefusesADanglingReference) {
  const auto store = open();
  SampleResult result(1);
  result.batch.objects.erase(result.batch.objects.begin());
  EXPECT_THAT(toString(store->commit(result.batch)), HasSubstr(result.source.digest.hex()));
  EXPECT_EQ(result.stateIn(*store), State::Absent);
  EXPECT_FALSE(store->contains(result.output));
}

TEST_F(StoreTest, ReportsItsUsage) {
  const auto store = open();
  fill(*store, 10);
  store->markUsed(actionKey(1));
  scratch.put("store/cairn.history", std::string(5000, 'h'));
  const StoreUsage usage = must(store->usage());
  EXPECT_EQ(usage.entries, 10U);
  EXPECT_EQ(usage.objects, 27U);
  EXPECT_NEAR(static_cast<double>(usage.outputBytes), 21'000, 1000);
  EXPECT_NEAR(static_cast<double>(usage.sourceBytes), 2000, 1000);
  EXPECT_EQ(usage.totalBytes, bytesOnDisk());
}

TEST_F(StoreTest, LeavesOtherFilesAlone) {
  const std::array names{"cairn.counters", "cairn.history", "index", "version",
                         "packs/0000000000000001.pack"};
  for (const char* name : names)
    scratch.put(Twine("store/") + name, name);
  fs::permissions(root, fs::perms(0755));
  const auto store = open(1'000'000), other = open();
  fill(*store, 30, 50'000);
  must(store->collect());
  must(store->check());
  EXPECT_TRUE(SampleResult(29, 50'000).isWholeIn(*other));
  must(store->clear());
  EXPECT_EQ(SampleResult(29, 50'000).stateIn(*other), State::Absent);
  EXPECT_EQ(must(store->usage()).objects, 0U);
  EXPECT_TRUE(packFiles().empty());
  for (const char* name : names)
    EXPECT_EQ(must(readFile(root + "/" + name)), name);
  EXPECT_FALSE(fs::exists(root + "/CACHEDIR.TAG"));
  EXPECT_EQ(fs::status(root).permissions(), fs::perms(0755));
}

TEST_F(StoreTest, IsPrivateWhateverTheUmask) {
  for (const mode_t mask : {0, 0277}) {
    root = scratch.path(Twine(mask) + "/nested/store");
    const mode_t before = ::umask(mask);
    const auto store = open();
    fill(*store, 3);
    store->markUsed(actionKey(1));
    must(store->collect());
    store->markUsed(actionKey(1));
    ::umask(before);
    EXPECT_EQ(fs::status(root).permissions(), fs::perms(0700));
    for (const auto& entry : fs::recursive_directory_iterator(root))
      EXPECT_EQ(entry.status().permissions(), fs::perms(entry.is_directory() ? 0700 : 0600))
          << entry.path();
    EXPECT_TRUE(must(readFile(root + "/CACHEDIR.TAG"))
                    .starts_with("Signature: 8a477f597d28d172789f06886806bc55"));
  }
}

TEST_F(StoreTest, PassesNoDescriptorToOtherPrograms) {
  const auto store = open();
  fill(*store, 1);
  int found = 0;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
    if (!fs::read_symlink(entry).string().starts_with(fs::canonical(root).string()))
      continue;
    ++found;
    EXPECT_EQ(::fcntl(std::stoi(entry.path().filename()), F_GETFD), FD_CLOEXEC);
  }
  EXPECT_GT(found, 0);
}

TEST_F(StoreTest, LeavesANewerVersionUntouched) {
  fill(*open(), 1);
  const std::string newer = store::versionText(store::formatVersion + 1);
  scratch.put("store/cairn.store/version", newer);
  EXPECT_THAT(failureOf(Store::open(root, 0)),
              HasSubstr("format version " + std::to_string(store::formatVersion + 1) + ", newer"));
  EXPECT_EQ(must(readFile(dataFile("version"))), newer);
}

TEST_F(StoreTest, MendsItsVersionFile) {
  fill(*open(), 1);
  const std::string text = must(readFile(dataFile("version")));
  for (size_t offset = 0; offset < text.size(); ++offset) {
    flip(dataFile("version"), offset, 2);
    EXPECT_EQ(countWhole(*open(), 1), 1U);
    EXPECT_EQ(must(readFile(dataFile("version"))), text);
  }
}

TEST_F(StoreTest, WorksAfterBeingCopiedElsewhere) {
  fill(*open(), 20);
  fs::copy(root, scratch.path("copy"), fs::copy_options::recursive);
  fs::remove_all(std::exchange(root, scratch.path("copy")));
  const auto store = open();
  must(store->commit(SampleResult(20).batch));
  EXPECT_EQ(countWhole(*store, 21), 21U);
}

TEST_F(StoreTest, SurvivesTheLossOfItsFolder) {
  const auto store = open();
  fill(*store, 3);
  fs::remove_all(root);
  EXPECT_EQ(SampleResult(1).stateIn(*store), State::Absent);
  fs::remove_all(root);
  store->markUsed(actionKey(1));
  fill(*store, 3);
  EXPECT_EQ(countWhole(*open(), 3), 3U);
}

TEST_F(StoreTest, SaysWhyItCannotBeCreated) {
  EXPECT_THAT(failureOf(Store::open(scratch.put("file", "") + "/store", 0)),
              HasSubstr("Not a directory"));
  EXPECT_THAT(failureOf(Store::open("", 0)), HasSubstr("CAIRN_DIR"));
}

} // namespace
} // namespace cairn
