#include "store/fault_guard.h"
#include "store/testing.h"

#include <thread>

#include <sys/mman.h>
#include <sys/resource.h>

namespace cairn::store {
namespace {

/// Writes to a page that is mapped with `protection` but lies beyond its file's end.
void touch(int protection) {
  static const Fd empty = must(memoryFile("empty"));
  *static_cast<volatile char*>(::mmap(nullptr, 1, protection, MAP_SHARED, empty.get(), 0)) = 1;
}

TEST(FaultGuardTest, CatchesFaultsAgainAndAgainOnEveryThread) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([] {
      for (int round = 0; round < 20; ++round) {
        EXPECT_FALSE(runGuarded([] { touch(PROT_NONE); }));
        EXPECT_FALSE(runGuarded([] { touch(PROT_WRITE); }));
        EXPECT_TRUE(runGuarded([] { EXPECT_FALSE(runGuarded(abandonGuardedBody)); }));
      }
    });
}

TEST(FaultGuardTest, LeavesOtherFaultsFatal) {
  const auto signalAfter = [](void (*fault)()) {
    return WTERMSIG(finishChild(startChild([&] {
      const rlimit noCore{};
      ::setrlimit(RLIMIT_CORE, &noCore);
      std::ignore = runGuarded([] {});
      fault();
      return true;
    })));
  };
  EXPECT_EQ(signalAfter([] { touch(PROT_NONE); }), SIGSEGV);
  EXPECT_EQ(signalAfter([] { touch(PROT_WRITE); }), SIGBUS);
  EXPECT_EQ(signalAfter([] { ::raise(SIGSEGV); }), SIGSEGV);
}

} // namespace
} // namespace cairn::store
