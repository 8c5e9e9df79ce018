#include "store/record.h"

#include "store/damage.h"
#include "store/files.h"

#include <llvm/Support/Endian.h>

#include <cstring>

#include <zstd.h>

namespace cairn::store {
namespace {

using llvm::support::little64_t;
using llvm::support::ulittle32_t;
using llvm::support::ulittle64_t;

/// Below this, setting zstd up costs more than the bytes saved are worth.
constexpr size_t smallestCompressed = 512;

/// The hit of a large object is nearly all decoding. Level -1 decodes about a sixth faster than
/// level 1, and takes a twelfth more room.
int zstdLevelFor(uint64_t plainSize) { return plainSize < (4 << 20) ? 1 : -1; }

enum class Encoding : uint8_t { Chunks };

struct Head {
  std::array<char, 4> magic;
  ulittle32_t refCount;
  ulittle64_t sum;
  Name name;
  ObjectKind kind;
  Encoding encoding;
  std::array<char, 5> zero;
  little64_t time;
  ulittle64_t plainSize;
  ulittle64_t recordSize;
};
static_assert(sizeof(Head) == 80 && sizeof(ObjectId) == 32);

struct ChunkHead {
  ulittle64_t sum;
  ulittle32_t length;
};

uint64_t headSum(StringRef headAndRefs) {
  return checksum(headAndRefs.drop_front(offsetof(Head, name)));
}

uint64_t chunkSum(const RecordInfo& info, uint64_t number, StringRef data) {
  const struct {
    Name name;
    little64_t time;
    ulittle64_t number;
  } owner{info.name, little64_t(info.time), ulittle64_t(number)};
  return checksum(data) + checksum(bytesOf(owner));
}

} // namespace

EncodedRecord RecordEncoder::encode(const Name& name, ObjectKind kind, FileTime time,
                                    const Object& object) {
  EncodedRecord record{{name, kind, time, object.bytes.size(), 0, object.refs}, {}};
  const StringRef plain = object.bytes;
  const size_t headSize = sizeof(Head) + object.refs.size() * sizeof(ObjectId);
  // Pages that stay unused cost nothing; growing by copying would.
  record.bytes.reserve(headSize + plain.size() +
                       (plain.size() / chunkSize + 1) * sizeof(ChunkHead));
  record.bytes.resize(sizeof(Head));
  for (const ObjectId& ref : object.refs)
    record.bytes += ref.digest.raw();
  for (uint64_t number = 0; number * chunkSize < plain.size(); ++number)
    appendChunk(record, number, plain.substr(number * chunkSize, chunkSize));
  record.info.recordSize = record.bytes.size();

  Head head{.refCount = ulittle32_t(object.refs.size()),
            .name = name,
            .kind = kind,
            .encoding = Encoding::Chunks,
            .time = little64_t(time),
            .plainSize = ulittle64_t(plain.size()),
            .recordSize = ulittle64_t(record.bytes.size())};
  std::ranges::copy(recordMagic, head.magic.begin());
  std::memcpy(record.bytes.data(), &head, sizeof head);
  llvm::support::endian::write64le(&record.bytes[offsetof(Head, sum)],
                                   headSum(StringRef(record.bytes).take_front(headSize)));
  return record;
}

void RecordEncoder::appendChunk(EncodedRecord& record, uint64_t number, StringRef plain) {
  const StringRef data = compress(plain, zstdLevelFor(record.info.plainSize));
  const ChunkHead head{ulittle64_t(chunkSum(record.info, number, data)), ulittle32_t(data.size())};
  record.bytes += bytesOf(head);
  record.bytes += data;
}

/// Gives `plain` back unless zstd saves a sixteenth of it.
StringRef RecordEncoder::compress(StringRef plain, int level) {
  if (plain.size() < smallestCompressed)
    return plain;
  if (!context_) {
    context_.reset(ZSTD_createCCtx(), ZSTD_freeCCtx);
    buffer_ = std::make_unique_for_overwrite<char[]>(chunkSize);
  }
  if (!context_)
    return plain;
  const size_t size =
      ZSTD_compressCCtx(context_.get(), buffer_.get(), plain.size() - plain.size() / 16,
                        plain.data(), plain.size(), level);
  return ZSTD_isError(size) != 0 ? plain : StringRef(buffer_.get(), size);
}

Error RecordReader::open(const RecordSource& source, Extent extent) {
  source_ = source;
  unread_ = {};
  ranOut_ = false;
  readSize_ = extent == Extent::Head ? 512 : chunkSize / 2;
  CAIRN_ASSIGN(const StringRef fixed, peek(sizeof(Head)));
  const auto head = readStruct<Head>(fixed);
  const uint64_t headSize = sizeof head + uint64_t{head.refCount} * sizeof(ObjectId);
  if (!fixed.starts_with(recordMagic) || headSize > head.recordSize)
    return damageIn(source_.path);
  CAIRN_ASSIGN(const StringRef whole, take(headSize));
  if (head.sum != headSum(whole) || head.encoding != Encoding::Chunks ||
      head.name.space > Space::Entry || head.kind > lastOf(head.kind) ||
      head.plainSize / chunkSize > head.recordSize / sizeof(ChunkHead))
    return damageIn(source_.path);
  info_ = {head.name, head.kind, head.time, head.plainSize, head.recordSize, {}};
  info_.refs.reserve(head.refCount);
  for (size_t at = sizeof head; at < headSize; at += sizeof(ObjectId))
    info_.refs.push_back(readStruct<ObjectId>(whole.drop_front(at)));
  return Error::success();
}

Error RecordReader::stream(function_ref<Error(StringRef)> sink) {
  if (const size_t wanted = std::min<uint64_t>(chunkSize, info_.plainSize); wanted > outputSize_) {
    output_ = std::make_unique_for_overwrite<char[]>(wanted);
    outputSize_ = wanted;
  }
  for (uint64_t number = 0; number * chunkSize < info_.plainSize; ++number) {
    CAIRN_ASSIGN(const StringRef plain, readChunk(number, output_.get()));
    CAIRN_TRY(sink(plain));
  }
  return Error::success();
}

Expected<Object> RecordReader::load() {
  Object object{std::move(info_.refs), std::string(info_.plainSize, '\0')};
  for (uint64_t number = 0; number * chunkSize < info_.plainSize; ++number) {
    char* const room = &object.bytes[number * chunkSize];
    CAIRN_ASSIGN(const StringRef plain, readChunk(number, room));
    if (plain.data() != room)
      std::ranges::copy(plain, room);
  }
  return object;
}

Expected<StringRef> RecordReader::readChunk(uint64_t number, char* room) {
  const size_t plainSize = std::min<uint64_t>(chunkSize, info_.plainSize - number * chunkSize);
  CAIRN_ASSIGN(const StringRef fixed, take(sizeof(ChunkHead)));
  const auto head = readStruct<ChunkHead>(fixed);
  if (head.length > plainSize)
    return damageIn(source_.path);
  // From here on, each read fetches just one chunk's data and the next one's head.
  readSize_ = 0;
  CAIRN_ASSIGN(const StringRef data, take(head.length));
  if (head.sum != chunkSum(info_, number, data))
    return damageIn(source_.path);
  if (data.size() == plainSize)
    return data;
  if (!context_)
    context_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context_)
    return systemError("cannot decompress " + source_.path, ENOMEM);
  if (ZSTD_decompressDCtx(context_.get(), room, plainSize, data.data(), data.size()) != plainSize)
    return damageIn(source_.path);
  return StringRef(room, plainSize);
}

Expected<StringRef> RecordReader::peek(size_t count) {
  if (count <= unread_.size())
    return unread_.take_front(count);
  const size_t kept = unread_.size();
  const uint64_t available = kept + (source_.end - source_.start);
  ranOut_ = count > available;
  if (ranOut_)
    return damageIn(source_.path);
  const size_t wanted = std::min(available, std::max(count + sizeof(ChunkHead), readSize_));
  std::unique_ptr<char[]> smaller;
  if (wanted > inputSize_) {
    inputSize_ = std::max(wanted, wanted > chunkSize / 2 ? chunkSize + 64 : chunkSize / 2);
    smaller = std::exchange(input_, std::make_unique_for_overwrite<char[]>(inputSize_));
  }
  if (kept > 0)
    std::memmove(input_.get(), unread_.data(), kept);
  unread_ = {};
  CAIRN_ASSIGN(const size_t got, readAt(source_.fd, source_.start, {&input_[kept], wanted - kept}));
  source_.start += got;
  unread_ = {input_.get(), kept + got};
  if (count > unread_.size())
    return damageIn(source_.path);
  return unread_.take_front(count);
}

Expected<StringRef> RecordReader::take(size_t count) {
  CAIRN_ASSIGN(const StringRef bytes, peek(count));
  unread_ = unread_.drop_front(count);
  return bytes;
}

} // namespace cairn::store
