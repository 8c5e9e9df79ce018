#include "support/channel.h"
#include "support/testing.h"

#include <thread>

namespace cairn {
namespace {

using namespace std::chrono_literals;

TEST(Channel, CarriesALargeMessageAndADescriptor) {
  const auto [near, far] = must(Channel::makePair());
  const Fd file = must(memoryFile("test"));
  must(writeAll(file.get(), "passed"));
  const std::string message(3'000'000, 'x');
  const std::jthread sender([&] { must(near.send(message, file.get())); });
  Fd arrived;
  EXPECT_EQ(must(far.receive<std::string>(&arrived)), message);
  EXPECT_EQ(must(readAll(arrived.get())), "passed");
}

TEST(Channel, ReportsAStalledAndAnEndedPeer) {
  auto [near, far] = must(Channel::makePair());
  EXPECT_FALSE(far.waitForInput(1ms));
  far.limitStalls(5ms);
  EXPECT_NE(failureOf(far.receive<std::string>()), "");
  near = Channel();
  EXPECT_EQ(failureOf(far.receive<std::string>()), "the other process has ended");
}

} // namespace
} // namespace cairn
