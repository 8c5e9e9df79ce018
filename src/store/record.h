// A record is an object or an entry as it lies in a pack. It names itself and checks itself, so the
// index can be rebuilt from the packs, and a wrong index cannot yield another record's bytes.
// The bytes are cut into chunks that are checked and decompressed one by one, in one small buffer.
//
//   record = head ref* chunk*
//   head   = magic:4 refCount:4 headSum:8 space:1 digest:32 kind:1 encoding:1 zero:5
//            time:8 plainSize:8 recordSize:8
//   ref    = digest:32
//   chunk  = chunkSum:8 length:4 data:length
//
// Numbers are little-endian. headSum is the XXH3 of the rest of the head and the refs. chunkSum is
// the XXH3 of the data plus that of (space, digest, time, the chunk's number). In encoding 0 every
// chunk but the last stands for chunkSize bytes; its data is those bytes if it is as long, and
// otherwise a zstd frame.
#pragma once

#include "store/object.h"
#include "support/file.h"

#include <memory>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace cairn::store {

constexpr size_t chunkSize = 128 << 10;
constexpr StringRef recordMagic = "\xCA\x1E\x9D\x01";

enum class Space : uint8_t { Object, Entry, Hint };

/// What a record or a hint is filed under. Names sort as their bytes do.
struct Name {
  Space space = Space::Object;
  Digest digest;

  static Name of(const ObjectId& id) { return {Space::Object, id.digest}; }
  static Name of(const ActionKey& key) { return {Space::Entry, key.digest}; }
  static Name of(const HintKey& key) { return {Space::Hint, key.digest}; }
  auto operator<=>(const Name&) const = default;
};

/// What a record says of itself.
struct RecordInfo {
  Name name;
  ObjectKind kind = ObjectKind::Metadata;
  FileTime time = 0; ///< Of its commit.
  uint64_t plainSize = 0;
  uint64_t recordSize = 0;
  std::vector<ObjectId> refs;
};

struct EncodedRecord {
  RecordInfo info;
  std::string bytes;
};

class RecordEncoder {
public:
  EncodedRecord encode(const Name& name, ObjectKind kind, FileTime time, const Object& object);

private:
  void appendChunk(EncodedRecord& record, uint64_t number, StringRef plain);
  StringRef compress(StringRef plain, int level);

  std::shared_ptr<ZSTD_CCtx_s> context_;
  std::unique_ptr<char[]> buffer_;
};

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

  /// Reads the head and the refs. The record may be cut short: compare its size with the source's.
  Error open(const RecordSource& source, Extent extent);
  const RecordInfo& info() const { return info_; }
  /// After `open` has failed: whether the source just ends within a head or its refs.
  bool ranOut() const { return ranOut_; }

  /// Either of these may follow `open`, once.
  Error stream(function_ref<Error(StringRef)> sink);
  Expected<Object> load();

private:
  Expected<StringRef> peek(size_t count);
  Expected<StringRef> take(size_t count);
  /// Gives the chunk's bytes, which lie either in `room` or in the input buffer.
  Expected<StringRef> readChunk(uint64_t number, char* room);

  RecordSource source_; ///< `start` is the first byte not yet in `unread_`.
  RecordInfo info_;
  size_t readSize_ = 0;
  bool ranOut_ = false;
  StringRef unread_;
  std::unique_ptr<char[]> input_;
  size_t inputSize_ = 0;
  std::unique_ptr<char[]> output_;
  size_t outputSize_ = 0;
  std::shared_ptr<ZSTD_DCtx_s> context_;
};

} // namespace cairn::store
