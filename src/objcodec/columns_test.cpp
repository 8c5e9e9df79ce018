#include "objcodec/string_table.h"
#include "support/testing.h"

namespace cairn::objcodec {
namespace {

TEST(ColumnsTest, NumbersAndDifferencesOfEverySizeComeBack) {
  std::mt19937_64 random = seeded(1);
  std::vector<uint64_t> values{0, 127, 128, 16383, 16384, UINT64_MAX};
  for (int i = 0; i < 2000; ++i)
    values.push_back(random() >> random() % 64);
  Writer out;
  uint64_t last = 0;
  for (const uint64_t value : values) {
    out.step(value, last);
    out.number(value);
  }
  Reader in(out.data);
  last = 0;
  for (const uint64_t value : values) {
    EXPECT_EQ(in.step(last), value);
    EXPECT_EQ(in.number(), value);
  }
  EXPECT_TRUE(in.atEnd() && !in.failed());
  EXPECT_EQ(in.number(), 0U);
  EXPECT_TRUE(in.failed());
}

TEST(ColumnsTest, AnyOffsetIntoAnyStringTableComesBack) {
  std::mt19937_64 random = seeded(2);
  for (int round = 0; round < 100; ++round) {
    // With few letters, many strings are equal and share a bucket.
    std::string table(random() % 3000, '\0');
    for (char& letter : table)
      letter = static_cast<char>(random() % (2 + round % 20));
    std::vector<uint64_t> offsets(300);
    for (uint64_t& offset : offsets)
      offset = random() % 50 == 0 ? random() : random() % (table.size() + 2);
    Writers writers;
    StringTable writing(table), reading(table);
    uint32_t expected = StringTable::none;
    for (const uint64_t offset : offsets)
      writing.write(offset, expected, writers);
    const std::string bytes = closeColumns(writers);
    Readers readers = openColumns(bytes).value();
    expected = StringTable::none;
    for (const uint64_t offset : offsets)
      ASSERT_EQ(reading.read(expected, readers), offset);
  }
}

} // namespace
} // namespace cairn::objcodec
