#include "store/record.h"

#include "objcodec/elf_columns.h"
#include "store/damage.h"
#include "store/files.h"
#include "support/serial.h"

#include <llvm/Support/Endian.h>

#include <cstring>

namespace cairn::store {
namespace {

using llvm::support::little64_t;
using llvm::support::ulittle32_t;
using llvm::support::ulittle64_t;
using objcodec::Effort;

/// Below this, setting zstd up costs more than the bytes saved are worth.
constexpr size_t smallestCompressed = 512;
/// The hit of an object this large is nearly all decoding.
constexpr size_t largeObject = 4 << 20;

struct Head {
  std::array<char, 4> magic;
  ulittle64_t sum;
  Name name;
  little64_t time;
  uint8_t shapeSize;
};
static_assert(sizeof(Head) == 42);

struct Shape {
  ObjectKind kind = ObjectKind::Metadata;
  Form form = Form::Chunks;
  bool hasBase = false;
  uint32_t refsInHead = 0;
  uint32_t refCount = 0;
  uint32_t imageSize = 0;
  uint64_t plainSize = 0;
  uint64_t bodySize = 0;

  /// Whether the sizes are safe to allocate and to add up.
  bool isPossible() const {
    if (bodySize > INT64_MAX)
      return false;
    if (form == Form::Chunks)
      return !hasBase && plainSize / chunkSize <= bodySize;
    const uint64_t refBytes = refCount * sizeof(ObjectId);
    return imageSize <= maxImageSize && refBytes <= imageSize && bodySize >= sizeof(uint64_t) &&
           (form == Form::Columns ? plainSize <= objcodec::maxElfSize
                                  : plainSize == imageSize - refBytes);
  }
  static auto fields(auto& self) {
    return std::tie(self.kind, self.form, self.hasBase, self.refsInHead, self.refCount,
                    self.imageSize, self.plainSize, self.bodySize);
  }
};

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

uint64_t imageSum(const RecordInfo& info, StringRef frame, StringRef image) {
  return chunkSum(info, 0, frame) + 2 * checksum(image);
}

/// Puts the head in front of `body`, in place: a large body has room reserved for it.
EncodedRecord finishRecord(RecordInfo info, std::string body) {
  const std::string shape =
      encode(Shape{info.kind, info.form, info.base.has_value(),
                   static_cast<uint32_t>(info.refs.size()), static_cast<uint32_t>(info.refCount),
                   static_cast<uint32_t>(info.imageSize), info.plainSize, body.size()});
  Head fixed{.name = info.name,
             .time = little64_t(info.time),
             .shapeSize = static_cast<uint8_t>(shape.size())};
  std::ranges::copy(recordMagic, fixed.magic.begin());
  std::string head =
      (bytesOf(fixed) + shape + (info.base ? bytesOf(*info.base) : "") + bytesOfAll(info.refs))
          .str();
  llvm::support::endian::write64le(&head[offsetof(Head, sum)], headSum(head));
  body.insert(0, head);
  info.recordSize = body.size();
  return {std::move(info), std::move(body)};
}

} // namespace

std::vector<Name> RecordInfo::dependencies() const {
  std::vector<Name> names;
  names.reserve(refs.size() + 1);
  for (const ObjectId& ref : refs)
    names.push_back(Name::of(ref));
  if (base)
    names.push_back(*base);
  return names;
}

EncodedRecord chunkedRecord(RecordInfo info, StringRef bytes, objcodec::Compressor& compressor) {
  info.plainSize = bytes.size();
  std::string body;
  // Pages that stay unused cost nothing; growing by copying would.
  body.reserve(sizeof(Head) + UINT8_MAX + bytesOfAll(info.refs).size() + bytes.size() +
               (bytes.size() / chunkSize + 1) * sizeof(ChunkHead));
  const Effort effort = bytes.size() < largeObject ? Effort::Low : Effort::Least;
  for (uint64_t number = 0; number * chunkSize < bytes.size(); ++number) {
    StringRef data = bytes.substr(number * chunkSize, chunkSize);
    if (data.size() >= smallestCompressed)
      data = compressor.compress(data, "", effort, data.size() - data.size() / 16).value_or(data);
    body += bytesOf(ChunkHead{ulittle64_t(chunkSum(info, number, data)), ulittle32_t(data.size())});
    body += data;
  }
  return finishRecord(std::move(info), std::move(body));
}

EncodedRecord framedRecord(RecordInfo info, const Image& image, StringRef frame) {
  info.form = image.form;
  info.imageSize = image.bytes.size();
  info.refCount = image.refCount;
  const ulittle64_t sum(imageSum(info, frame, image.bytes));
  return finishRecord(std::move(info), (bytesOf(sum) + frame).str());
}

bool decodeFrame(const RecordInfo& info, StringRef body, StringRef prefix,
                 llvm::MutableArrayRef<char> image, objcodec::Decompressor& decompressor) {
  const StringRef frame = body.drop_front(sizeof(uint64_t));
  return decompressor.decompress(frame, prefix, image) &&
         readStruct<ulittle64_t>(body) == imageSum(info, frame, {image.data(), image.size()});
}

Error RecordReader::open(const RecordSource& source, Extent extent) {
  source_ = source;
  unread_ = {};
  ranOut_ = false;
  readSize_ = extent == Extent::Head ? 512 : chunkSize / 2;
  CAIRN_ASSIGN(const StringRef fixed, peek(sizeof(Head)));
  const auto head = readStruct<Head>(fixed);
  if (!fixed.starts_with(recordMagic) || head.name.space > Space::Entry)
    return damageIn(source_.path);
  CAIRN_ASSIGN(const StringRef start, peek(sizeof head + head.shapeSize));
  const auto shape = orNothing(decode<Shape>(start.drop_front(sizeof head)));
  if (!shape || !shape->isPossible())
    return damageIn(source_.path);
  const size_t refsStart = start.size() + (shape->hasBase ? sizeof(Name) : 0);
  CAIRN_ASSIGN(const StringRef whole, take(refsStart + shape->refsInHead * sizeof(ObjectId)));
  if (head.sum != headSum(whole))
    return damageIn(source_.path);
  bodySize_ = shape->bodySize;
  info_ = {
      head.name,   shape->kind,      head.time,      shape->plainSize, whole.size() + bodySize_,
      shape->form, shape->imageSize, shape->refCount};
  if (shape->hasBase)
    info_.base = readStruct<Name>(whole, start.size());
  info_.refs = Image{.refCount = shape->refsInHead, .bytes = whole.drop_front(refsStart)}.refs();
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

Error RecordReader::readInto(llvm::MutableArrayRef<char> room) {
  for (uint64_t number = 0; number * chunkSize < info_.plainSize; ++number) {
    char* const place = &room[number * chunkSize];
    CAIRN_ASSIGN(const StringRef plain, readChunk(number, place));
    if (plain.data() != place)
      std::ranges::copy(plain, place);
  }
  return Error::success();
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
  if (!decompressor_.decompress(data, "", {room, plainSize}))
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
  CAIRN_ASSIGN(const size_t got,
               readAt(source_.fd, source_.path, source_.start, {&input_[kept], wanted - kept}));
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
