#include "objcodec/delta.h"
#include "objcodec/sketch.h"
#include "support/testing.h"

namespace cairn::objcodec {
namespace {

TEST(DeltaTest, TakesOnlyTheRoomOfTheChange) {
  Compressor compressor;
  Decompressor decompressor;
  for (const size_t size : {100, 100'000, 900'000, 3'000'000, 10'000'000}) {
    // The second start is that of a zstd dictionary.
    for (const std::string start : {"text", "\x37\xA4\x30\xEC"}) {
      const std::string base = start + noise(size, size);
      const std::string edited = std::string(base).insert(size / 2, "an edit");
      const auto frame = compressor.compress(edited, base, Effort::Normal, 40 + size / 1000);
      ASSERT_TRUE(frame) << size;
      std::string room(edited.size(), '\0');
      EXPECT_FALSE(decompressor.decompress(*frame, "", {room.data(), room.size()}));
      EXPECT_FALSE(decompressor.decompress(*frame, base, {room.data(), room.size() - 1}));
      EXPECT_TRUE(decompressor.decompress(*frame, base, {room.data(), room.size()}));
      EXPECT_TRUE(room == edited);
    }
  }
}

TEST(DeltaTest, GivesUpAtItsLimit) {
  Compressor compressor;
  EXPECT_FALSE(compressor.compress(noise(1, 300'000), "", Effort::Low, 299'000));
  EXPECT_TRUE(compressor.compress(std::string(300'000, 'a'), "", Effort::Low, 100));
}

TEST(SketchTest, RanksByWhatIsShared) {
  const std::string text = noise(1, 40'000);
  const auto likeness = [&](size_t shared) {
    return Sketch::of(text).likeness(
        Sketch::of(noise(2, text.size() - shared) + text.substr(0, shared)));
  };
  EXPECT_EQ(likeness(40'000), 1);
  EXPECT_GT(likeness(36'000), 0.6);
  EXPECT_NEAR(likeness(20'000), 0.33, 0.2);
  EXPECT_LT(likeness(0), 0.1);
}

} // namespace
} // namespace cairn::objcodec
