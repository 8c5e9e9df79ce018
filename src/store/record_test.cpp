#include "store/damage.h"
#include "store/record.h"
#include "store/testing.h"

namespace cairn::store {
namespace {

Object randomObject(std::mt19937_64& random, size_t size) {
  Object object;
  object.refs.resize(random() % 4 == 0 ? random() % 5000 : random() % 3);
  for (ObjectId& ref : object.refs)
    ref.digest.bytes[random() % 32] = random();
  const size_t split = random() % (size + 1);
  object.bytes = prose(random(), split) + noise(random(), size - split);
  return object;
}

std::string encoded(const Object& object, uint64_t key = 1, FileTime time = 7) {
  objcodec::Compressor compressor;
  const RecordInfo info{.name = Name::of(actionKey(key)),
                        .kind = ObjectKind::Source,
                        .time = time,
                        .refs = object.refs};
  return chunkedRecord(info, object.bytes, compressor).bytes;
}

class RecordTest : public testing::Test {
protected:
  Expected<Object> load(StringRef record) {
    CAIRN_TRY(open(record));
    Object object{reader.info().refs, std::string(reader.info().plainSize, '\0')};
    CAIRN_TRY(reader.readInto({object.bytes.data(), object.bytes.size()}));
    return object;
  }
  Error open(StringRef record) {
    file = must(memoryFile("record"));
    must(writeAll(file.get(), ("gap" + record).str()));
    return reader.open({file.get(), "record", 3, 3 + record.size()}, RecordReader::Extent::Whole);
  }
  bool isDamaged(StringRef record) { return must(foundDamage(load(record).takeError())); }

  Fd file;
  RecordReader reader;
};

TEST_F(RecordTest, RoundTrips) {
  std::mt19937_64 random = seeded(1);
  std::vector<size_t> sizes{0, 1, chunkSize - 1, chunkSize, chunkSize + 1, 3 * chunkSize};
  for (int i = 0; i < 80; ++i)
    sizes.push_back(random() % (size_t{2} << random() % 19));
  for (const size_t size : sizes) {
    const Object object = randomObject(random, size);
    const std::string record = encoded(object);
    EXPECT_TRUE(must(load(record)) == object) << size;
    must(open(record));
    EXPECT_EQ(reader.info().name, Name::of(actionKey(1)));
    EXPECT_EQ(reader.info().kind, ObjectKind::Source);
    EXPECT_EQ(reader.info().time, 7);
    EXPECT_EQ(reader.info().recordSize, record.size());
    std::string streamed;
    must(reader.stream([&](StringRef piece) {
      streamed += piece;
      return Error::success();
    }));
    EXPECT_TRUE(streamed == object.bytes) << size;
  }
}

TEST_F(RecordTest, CompressesOnlyWhereItPays) {
  EXPECT_LT(encoded({{}, prose(1, 100'000)}).size(), 20'000U);
  const std::string bytes = noise(1, 10'000);
  EXPECT_TRUE(encoded({{}, bytes}).ends_with(bytes));
}

TEST_F(RecordTest, NoticesEveryFlippedBitAndEveryCut) {
  for (const std::string& bytes : {std::string(), noise(1, 40), prose(1, 5000)}) {
    const std::string record = encoded({{objectId("a"), objectId("b")}, bytes});
    for (size_t at = 0; at < record.size(); ++at) {
      EXPECT_TRUE(isDamaged(record.substr(0, at))) << at;
      for (int bit = 0; bit < 8; ++bit) {
        std::string flipped = record;
        flipped[at] = static_cast<char>(flipped[at] ^ 1 << bit);
        EXPECT_TRUE(isDamaged(flipped)) << at << " " << bit;
      }
    }
  }
}

TEST_F(RecordTest, BindsEachChunkToItsRecordAndPlace) {
  const std::string record = encoded({{}, noise(1, 2 * chunkSize)});
  const size_t chunk = chunkSize + 12, headSize = record.size() - 2 * chunk;
  const std::string head = record.substr(0, headSize);
  EXPECT_FALSE(isDamaged(record));
  EXPECT_TRUE(isDamaged(head + record.substr(headSize + chunk) + record.substr(headSize, chunk)));
  const Object other{{}, noise(2, 2 * chunkSize)};
  EXPECT_TRUE(isDamaged(head + encoded(other, /*key=*/2).substr(headSize)));
  EXPECT_TRUE(isDamaged(head + encoded(other, /*key=*/1, /*time=*/8).substr(headSize)));
}

} // namespace
} // namespace cairn::store
