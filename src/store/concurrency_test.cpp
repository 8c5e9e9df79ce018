// Many users of one store at once, some of which are killed or stopped.
#include "store/folder.h"
#include "store/testing.h"

#include <gmock/gmock.h>

#include <thread>

#include <sys/resource.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;

class ConcurrencyTest : public StoreFixture {
protected:
  static constexpr uint64_t limit = 1'000'000, keys = 200;
  static size_t sizeOf(uint64_t number) { return 100 + number * 7919 % 20'000; }

  /// One job. A result may be evicted between two reads, but is never broken or wrong.
  static bool lookUpOrCommit(Store& store, uint64_t number) {
    const SampleResult result(number, sizeOf(number));
    const State state = result.stateIn(store);
    if (state == State::Whole) {
      store.markUsed(result.key);
      return true;
    }
    // On a loaded machine the lock may be slow in coming. No other failure is expected.
    const auto acceptable = [](Error error) {
      const std::string message = toString(std::move(error));
      if (!message.empty() && !StringRef(message).contains("locked"))
        throw std::runtime_error(message);
    };
    acceptable(store.commit(result.batch));
    acceptable(store.trim());
    return state < State::Broken;
  }

  void expectSound() const {
    const auto store = open(limit);
    for (uint64_t number = 0; number < keys; ++number)
      EXPECT_LE(SampleResult(number, sizeOf(number)).stateIn(*store), State::Absent) << number;
    const CheckReport report = must(store->check());
    EXPECT_EQ(report.damagedRecords, 0U);
    EXPECT_EQ(report.droppedEntries, 0U);
    must(store->collect());
    EXPECT_LE(bytesOnDisk(), limit);
    EXPECT_GT(must(store->usage()).entries, 10U);
  }

  static void killChild(pid_t child) {
    ::kill(child, SIGKILL);
    EXPECT_EQ(finishChild(child), SIGKILL) << "it had failed by itself";
  }
};

TEST_F(ConcurrencyTest, NoAmendmentIsLost) {
  constexpr size_t rounds = 25;
  Batch twice;
  twice.amendments.assign(2, {actionKey(0), [](const std::optional<Object>& before) {
                                return Object{{}, before.value_or(Object()).bytes + "x"};
                              }});
  const auto store = open(limit);
  std::array<pid_t, 4> workers{};
  for (pid_t& worker : workers)
    worker = startChild([&] {
      const auto own = open(limit);
      for (size_t done = 0; done < rounds;)
        done += llvm::errorToBool(own->commit(twice)) ? 0 : 1;
      return true;
    });
  for (const pid_t worker : workers)
    EXPECT_EQ(finishChild(worker), 0);
  const std::string all(2 * rounds * workers.size(), 'x');
  EXPECT_EQ(must(store->find(actionKey(0)))->bytes, all);
  must(store->check());
  EXPECT_EQ(must(store->find(actionKey(0)))->bytes, all) << "in a rebuilt index";
}

TEST_F(ConcurrencyTest, SixteenWorkersEvictAndAreKilled) {
  std::mt19937_64 random = seeded(1);
  const auto startWorker = [&] {
    return startChild([&, own = std::mt19937_64(random())]() mutable {
      for (auto store = open(limit); lookUpOrCommit(*store, own() % keys);)
        if (own() % 4 == 0)
          store = open(limit);
      return false;
    });
  };
  std::array<pid_t, 16> workers{};
  std::ranges::generate(workers, startWorker);
  for (int round = 0; round < 300; ++round) {
    std::this_thread::sleep_for(10ms);
    pid_t& victim = workers[random() % workers.size()];
    killChild(victim);
    victim = startWorker();
  }
  std::ranges::for_each(workers, killChild);
  expectSound();
}

TEST_F(ConcurrencyTest, ThreadsShareOneStoreOrOpenTheirOwn) {
  const auto shared = open(limit);
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (uint64_t seed = 0; seed < 8; ++seed)
    threads.emplace_back([&, seed] {
      std::mt19937_64 random(seed);
      for (int round = 0; round < 200; ++round)
        EXPECT_TRUE(lookUpOrCommit(seed < 6 ? *shared : *open(limit), random() % keys));
    });
  threads.clear();
  expectSound();
}

TEST_F(ConcurrencyTest, CompactionLosesNothingEvenWhenKilled) {
  constexpr uint64_t count = 30;
  const auto store = open(4 * limit);
  fill(*store, count);
  for (uint64_t round = 0; round < 40; ++round) {
    const pid_t collector = startChild([&] {
      const auto own = open(4 * limit);
      for (uint64_t seed = round << 32;; ++seed) {
        // Garbage beside a live entry makes the collector move records in every round.
        Batch batch = SampleResult(seed % count).batch;
        batch.add(ObjectKind::Output, {{}, noise(seed + count, 5000)});
        must(own->commit(batch));
        must(seed % 5 == 4 ? own->check().takeError() : own->collect().takeError());
      }
      return false;
    });
    for (uint64_t pass = 0; pass <= round; ++pass)
      EXPECT_EQ(countWhole(*store, count), count);
    killChild(collector);
  }
  EXPECT_EQ(countWhole(*open(), count), count);
  must(store->collect());
  EXPECT_LT(bytesOnDisk(), 200'000U);
}

TEST_F(ConcurrencyTest, HundredsOfProcessesStartOnAnEmptyFolder) {
  constexpr uint64_t count = 200;
  std::vector<pid_t> children;
  children.reserve(count);
  for (uint64_t number = 0; number < count; ++number)
    children.push_back(startChild([&] {
      const auto store = open();
      const SampleResult result(number);
      for (int tries = 0; tries < 5 && !result.isWholeIn(*store); ++tries)
        llvm::consumeError(store->commit(result.batch));
      ::raise(SIGSTOP); // All of them have the store open at once.
      return result.isWholeIn(*store);
    }));
  for (const pid_t child : children)
    EXPECT_TRUE(WIFSTOPPED(finishChild(child, WUNTRACED)));
  for (const pid_t child : children) {
    ::kill(child, SIGCONT);
    EXPECT_EQ(finishChild(child), 0);
  }
}

TEST_F(ConcurrencyTest, AStoppedLockHolderHangsNobody) {
  const auto store = open(1000);
  fill(*store, 1);
  const pid_t holder = startChild([&] {
    const auto folder = must(store::Folder::open(root));
    const auto upkeep = must(folder.lockUpkeep(0ms));
    const auto writing = must(folder.lockWriting());
    return ::raise(SIGSTOP) == 0;
  });
  ASSERT_TRUE(WIFSTOPPED(finishChild(holder, WUNTRACED)));
  EXPECT_EQ(countWhole(*open(), 1), 1U);
  store->markUsed(actionKey(0));
  must(store->trim());
  EXPECT_THAT(toString(store->commit(SampleResult(1).batch)), testing::HasSubstr("locked"));
  killChild(holder);
  must(store->commit(SampleResult(1).batch));
}

TEST_F(ConcurrencyTest, NeedsLittleAddressSpace) {
  EXPECT_EQ(0, finishChild(startChild([&] {
              const rlim_t used = std::stoull(must(readFile("/proc/self/statm"))) * ::getpagesize();
              const rlimit room{used + (32 << 20), used + (32 << 20)};
              ::setrlimit(RLIMIT_AS, &room);
              const auto store = open(100'000'000'000);
              fill(*store, 100);
              must(store->collect());
              return countWhole(*store, 100) == 100;
            })));
}

} // namespace
} // namespace cairn
