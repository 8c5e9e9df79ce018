// A record is an object or an entry as it lies in a pack. It names itself and checks itself, so the
// index can be rebuilt from the packs, and a wrong index cannot yield another record's bytes.
//
//   record = magic:4 headSum:8 name:21 time:8 shapeSize:1 Shape [base:21] ref:32* body
//   body   = chunk*               in the form Chunks
//          | imageSum:8 frame     in the others
//   chunk  = chunkSum:8 length:4 data:length
//
// Numbers are little-endian, and Shape is encoded as in support/serial.h. headSum is the XXH3 of
// the rest up to the body. The other sums include that of (name, time, the chunk's number).
//
// Chunks are checked and decompressed one by one, in one small buffer. All but the last stand for
// chunkSize bytes; the data is those bytes if it is as long, and otherwise a frame.
//
// A frame (see objcodec/delta.h) otherwise holds the object's *image*: all its references, and then
// its bytes or their columns. The frame's prefix is the image of its base, if it has one, and the
// references in the head. imageSum covers both frame and image, so a wrong base shows too.
//
// The head leaves out the references that the base has. A base is kept with all that it leads to,
// so the collector needs only heads.
#pragma once

#include "objcodec/delta.h"
#include "store/name.h"
#include "support/bytes.h"
#include "support/file.h"

namespace cairn::store {

constexpr size_t chunkSize = 128 << 10;
/// Larger objects are chunks: a reader holds two images at once.
constexpr size_t maxImageSize = 32 << 20;
constexpr StringRef recordMagic = "\xCA\x1E\x9D\x02";

enum class Form : uint8_t { Chunks, Bytes, Columns };
constexpr Form lastOf(Form) { return Form::Columns; }

/// An object as deltas see it.
struct Image {
  Form form = Form::Bytes; ///< Not Chunks.
  uint64_t refCount = 0;
  StringRef bytes;

  ArrayRef<ObjectId> refs() const {
    static_assert(sizeof(ObjectId) == 32 && alignof(ObjectId) == 1);
    return {reinterpret_cast<const ObjectId*>(bytes.data()), refCount};
  }
  StringRef body() const { return bytes.drop_front(refCount * sizeof(ObjectId)); }
};

/// What a record says of itself.
struct RecordInfo {
  Name name;
  ObjectKind kind = ObjectKind::Metadata;
  FileTime time = 0; ///< Of its commit.
  uint64_t plainSize = 0;
  uint64_t recordSize = 0;
  Form form = Form::Chunks;
  uint64_t imageSize = 0; ///< Not for chunks, like `refCount`.
  uint64_t refCount = 0;
  std::optional<Name> base;
  std::vector<ObjectId> refs; ///< Those in the head.

  /// The records that must be kept with this one.
  std::vector<Name> dependencies() const;
};

struct EncodedRecord {
  RecordInfo info;
  std::string bytes;
};

/// These complete `info`, and write the record. `frame` has the prefix that is described above.
EncodedRecord chunkedRecord(RecordInfo info, StringRef bytes, objcodec::Compressor& compressor);
EncodedRecord framedRecord(RecordInfo info, const Image& image, StringRef frame);

/// Decodes what `RecordReader::readBody` gave. False if it does not check out.
bool decodeFrame(const RecordInfo& info, StringRef body, StringRef prefix,
                 llvm::MutableArrayRef<char> image, objcodec::Decompressor& decompressor);

/// The part of a file that starts with a record. The record may end before `end`.
struct RecordSource {
  int fd = -1;
  StringRef path; ///< For messages.
  uint64_t start = 0;
  uint64_t end = 0;
};

/// Reads one record after another, and keeps its buffers between them. Whatever does not check out
/// is reported as Damage.
class RecordReader {
public:
  /// How much of the record the caller will want, which decides the size of the first read.
  enum class Extent : uint8_t { Head, Whole };

  /// Reads the head. The record may be cut short: compare its size with the source's.
  Error open(const RecordSource& source, Extent extent);
  const RecordInfo& info() const { return info_; }
  /// After `open` has failed: whether the source just ends within a head.
  bool ranOut() const { return ranOut_; }

  /// One of these three may follow `open`, once. The first two are for chunks.
  Error stream(function_ref<Error(StringRef)> sink);
  /// `room` has the plain size.
  Error readInto(llvm::MutableArrayRef<char> room);
  /// It lasts until the next `open`, and has not been checked.
  Expected<StringRef> readBody() { return take(bodySize_); }

  objcodec::Decompressor& decompressor() { return decompressor_; }

private:
  Expected<StringRef> peek(size_t count);
  Expected<StringRef> take(size_t count);
  /// Gives the chunk's bytes, which lie either in `room` or in the input buffer.
  Expected<StringRef> readChunk(uint64_t number, char* room);

  RecordSource source_; ///< `start` is the first byte not yet in `unread_`.
  RecordInfo info_;
  uint64_t bodySize_ = 0;
  size_t readSize_ = 0;
  bool ranOut_ = false;
  StringRef unread_;
  std::unique_ptr<char[]> input_;
  size_t inputSize_ = 0;
  std::unique_ptr<char[]> output_;
  size_t outputSize_ = 0;
  objcodec::Decompressor decompressor_;
};

} // namespace cairn::store
