// zstd frames that may lean on a prefix: bytes that the decoder has too, such as an earlier
// version. With no prefix this is plain compression. Frames have no magic number, size or checksum,
// since most deltas are only tens of bytes long; the caller keeps those.
#pragma once

#include "support/error.h"

#include <memory>
#include <string>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace cairn::objcodec {

enum class Effort : uint8_t {
  Least, ///< Decodes about a sixth faster than Low, and takes a twelfth more room.
  Low,
  /// A few milliseconds a megabyte, and less for large inputs. Ten times as much gains only 5%.
  Normal,
};

class Compressor {
public:
  /// The frame, which lasts until the next call. Nothing if it would be longer than `limit`.
  /// `seams` are places where the statistics of `bytes` change.
  std::optional<StringRef> compress(StringRef bytes, StringRef prefix, Effort effort, size_t limit,
                                    ArrayRef<size_t> seams = {});

private:
  void configure(StringRef bytes, StringRef prefix, Effort effort);

  std::shared_ptr<ZSTD_CCtx_s> context_;
  std::unique_ptr<char[]> frame_;
  size_t capacity_ = 0;
};

class Decompressor {
public:
  /// False unless the frame fills `room` exactly. It is safe on any bytes.
  bool decompress(StringRef frame, StringRef prefix, llvm::MutableArrayRef<char> room);

private:
  std::shared_ptr<ZSTD_DCtx_s> context_;
};

} // namespace cairn::objcodec
