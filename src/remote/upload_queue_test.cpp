#include "remote/upload_queue.h"
#include "support/testing.h"

#include <atomic>
#include <latch>

namespace cairn {
namespace {

Upload uploadOf(std::string value, int32_t sender = 0, std::string remote = "a") {
  return {.remote = {.name = std::move(remote)}, .value = std::move(value), .sender = sender};
}

void ignoreFault(const RemoteSpec&, RemoteFault) {}

TEST(UploadQueue, KeepsEachSendersOrder) {
  std::array<std::string, 5> arrived;
  {
    UploadQueue queue(
        1 << 20, 4,
        [&](const Upload& upload) {
          std::this_thread::yield();
          arrived.at(upload.sender) += upload.value;
          return Error::success();
        },
        ignoreFault);
    for (const char letter : StringRef("abcdefgh"))
      for (int32_t sender = 0; sender < 5; ++sender)
        must(queue.add(uploadOf({letter}, sender)));
  }
  for (const std::string& letters : arrived)
    EXPECT_EQ(letters, "abcdefgh");
}

TEST(UploadQueue, StaysWithinItsLimit) {
  std::latch open(1);
  UploadQueue queue(
      4, 1,
      [&](const Upload&) {
        open.wait();
        return Error::success();
      },
      ignoreFault);
  must(queue.add(uploadOf("larger than the limit")));
  EXPECT_EQ(toFault(queue.add(uploadOf("x"))), RemoteFault::QueueFull);
  open.count_down();
  ASSERT_TRUE(queue.waitUntilEmpty(std::chrono::minutes(1)));
  EXPECT_EQ(queue.bytes(), 0U);
}

TEST(UploadQueue, TriesASilentRemoteOnce) {
  std::latch open(1);
  std::string tried;
  std::atomic<int> faults = 0;
  {
    UploadQueue queue(
        100, 1,
        [&](const Upload& upload) {
          open.wait();
          tried += upload.value;
          return upload.remote.name == "a" ? remoteError(RemoteFault::Slow) : Error::success();
        },
        [&](const RemoteSpec&, RemoteFault) { ++faults; });
    must(queue.add(uploadOf("1")));
    must(queue.add(uploadOf("2")));
    must(queue.add(uploadOf("3", 0, "b")));
    open.count_down();
  }
  EXPECT_EQ(tried, "13");
  EXPECT_EQ(faults, 1);
}

} // namespace
} // namespace cairn
