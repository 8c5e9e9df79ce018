#include "support/serial.h"
#include "support/testing.h"

#include <random>

namespace cairn {
namespace {

enum class Shade : uint8_t { Light, Dark };
constexpr Shade lastOf(Shade) { return Shade::Dark; }

struct Sample {
  uint64_t count = 0;
  int32_t offset = 0;
  Shade shade = Shade::Light;
  std::vector<std::string> names;
  std::optional<Digest> digest;
  std::variant<bool, std::string> choice;

  bool operator==(const Sample&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.count, self.offset, self.shade, self.names, self.digest, self.choice);
  }
};

Sample randomSample(std::mt19937_64& random) {
  Sample sample{.count = random() >> random() % 64,
                .offset = static_cast<int32_t>(random()),
                .shade = random() % 2 == 0 ? Shade::Light : Shade::Dark};
  for (uint64_t n = random() % 4; n > 0; --n)
    sample.names.emplace_back(random() % 200, static_cast<char>(random()));
  if (random() % 2 == 0)
    sample.digest = Digest::of(std::to_string(random()));
  if (random() % 2 == 0)
    sample.choice = std::to_string(random());
  return sample;
}

class Serial : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Seeds, Serial, testing::Range(0, 4));

TEST_P(Serial, RoundTripsAndRejectsEveryTruncation) {
  std::mt19937_64 random(GetParam());
  for (int round = 0; round < 100; ++round) {
    const Sample sample = randomSample(random);
    const std::string bytes = encode(sample);
    EXPECT_EQ(must(decode<Sample>(bytes)), sample);
    for (size_t length = 0; length < bytes.size(); ++length)
      EXPECT_EQ(failureOf(decode<Sample>(StringRef(bytes).take_front(length))), "malformed data");
    EXPECT_EQ(failureOf(decode<Sample>(bytes + "x")), "malformed data");
  }
}

TEST_P(Serial, DamagedBytesNeverDecodeToAnInvalidValue) {
  std::mt19937_64 random(GetParam());
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = encode(randomSample(random));
    bytes[random() % bytes.size()] = static_cast<char>(random());
    if (const auto sample = orNothing(decode<Sample>(bytes))) {
      EXPECT_LE(sample->shade, Shade::Dark);
      EXPECT_LE(encode(*sample).size(), bytes.size());
    }
  }
}

TEST(Hasher, KeepsValuesApart) {
  EXPECT_NE(Hasher("t").add("ab").add("c").finish(), Hasher("t").add("a").add("bc").finish());
  EXPECT_NE(Hasher("t").add("a").finish(), Hasher("u").add("a").finish());
}

TEST(Digest, IsBlake3AndReadsItsOwnHex) {
  const Digest empty = Digest::of("");
  EXPECT_EQ(empty.hex(), "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262");
  EXPECT_EQ(Digest::fromHex(empty.hex()), empty);
  EXPECT_EQ(Digest::fromHex("af13"), std::nullopt);
}

} // namespace
} // namespace cairn
