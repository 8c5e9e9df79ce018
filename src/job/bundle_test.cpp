#include "job/bundle.h"

#include <gtest/gtest.h>

#include <random>

namespace cairn {
namespace {

TEST(Bundle, GivesBackItsProduct) {
  for (int round = 0; round < 100; ++round) {
    std::mt19937 random(round);
    JobProduct product{"out", "err"};
    for (size_t count = random() % 4; count > 0; --count) {
      std::string bytes = round % 3 == 0 ? "\177ELF\2\1" : "";
      for (size_t length = random() % (1 << (round % 16)); length > 0; --length)
        bytes += static_cast<char>(random() % (2 + (round * 3)));
      product.outputs.push_back({"a.o", WriteMode::InPlace, bytes});
    }
    const std::optional<JobProduct> again = unpack(pack(product));
    ASSERT_TRUE(again && encode(*again) == encode(product)) << round;
  }
}

TEST(Bundle, IsRefusedUnderAnotherKeyOrWithAnyByteChanged) {
  const RemoteKey key{Digest::of("key")};
  const std::string value = seal(key, "fields");
  EXPECT_EQ(orNothing(unseal(key, value)), "fields");
  EXPECT_EQ(orNothing(unseal({Digest::of("other")}, value)), std::nullopt);
  for (size_t index = 0; index < value.size(); ++index) {
    std::string damaged = value;
    damaged[index] ^= 1;
    EXPECT_EQ(orNothing(unseal(key, damaged)), std::nullopt);
    EXPECT_EQ(orNothing(unseal(key, value.substr(0, index))), std::nullopt);
  }
}

} // namespace
} // namespace cairn
