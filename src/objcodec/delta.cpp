#include "objcodec/delta.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MathExtras.h>

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

namespace cairn::objcodec {
namespace {

/// A block brings its own code tables, which take room, and time to decode.
constexpr size_t smallestBlock = 8000;
/// Above this, zstd's usual tables forget the start of a prefix.
constexpr size_t longInput = 1 << 20;

int levelFor(Effort effort, size_t size) {
  if (effort != Effort::Normal)
    return effort == Effort::Low ? 1 : -1;
  return size <= longInput ? 6 : size <= 8 * longInput ? 3 : 1;
}

template <class Context> Context* allocated(Context* context) {
  if (context == nullptr)
    llvm::report_bad_alloc_error("cannot set up zstd");
  return context;
}

} // namespace

void Compressor::configure(StringRef bytes, StringRef prefix, Effort effort) {
  if (!context_)
    context_.reset(allocated(ZSTD_createCCtx()), ZSTD_freeCCtx);
  const auto set = [&](ZSTD_cParameter name, int value) {
    ZSTD_CCtx_setParameter(context_.get(), name, value);
  };
  ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_and_parameters);
  set(ZSTD_c_format, ZSTD_f_zstd1_magicless);
  set(ZSTD_c_contentSizeFlag, 0);
  set(ZSTD_c_compressionLevel, levelFor(effort, bytes.size()));
  if (prefix.size() > longInput / 2) {
    set(ZSTD_c_windowLog, static_cast<int>(llvm::Log2_64_Ceil(prefix.size() + bytes.size())));
    set(ZSTD_c_enableLongDistanceMatching, prefix.size() > longInput ? 1 : 0);
  }
  ZSTD_CCtx_setPledgedSrcSize(context_.get(), bytes.size());
  ZSTD_CCtx_refPrefix(context_.get(), prefix.data(), prefix.size());
}

std::optional<StringRef> Compressor::compress(StringRef bytes, StringRef prefix, Effort effort,
                                              size_t limit, ArrayRef<size_t> seams) {
  configure(bytes, prefix, effort);
  // zstd wants some room beyond the frame's end.
  const size_t room = limit + 64;
  if (room > capacity_) {
    frame_ = std::make_unique_for_overwrite<char[]>(room);
    capacity_ = room;
  }
  ZSTD_outBuffer out{frame_.get(), room, 0};
  ZSTD_inBuffer in{bytes.begin(), 0, 0};
  const auto advance = [&](size_t end, ZSTD_EndDirective directive) {
    in.size = end;
    return ZSTD_compressStream2(context_.get(), &out, &in, directive) == 0;
  };
  for (const size_t seam : seams)
    if (seam - in.pos >= smallestBlock && seam < bytes.size() && !advance(seam, ZSTD_e_flush))
      return std::nullopt;
  if (!advance(bytes.size(), ZSTD_e_end) || out.pos > limit)
    return std::nullopt;
  return StringRef(frame_.get(), out.pos);
}

bool Decompressor::decompress(StringRef frame, StringRef prefix, llvm::MutableArrayRef<char> room) {
  if (!context_) {
    context_.reset(allocated(ZSTD_createDCtx()), ZSTD_freeDCtx);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_format, ZSTD_f_zstd1_magicless);
  }
  // Unlike ZSTD_DCtx_refPrefix this allocates nothing, but it would take a prefix that starts with
  // a dictionary's magic number for a dictionary.
  if (prefix.starts_with("\x37\xA4\x30\xEC"))
    return ZSTD_DCtx_refPrefix(context_.get(), prefix.data(), prefix.size()) == 0 &&
           ZSTD_decompressDCtx(context_.get(), room.data(), room.size(), frame.data(),
                               frame.size()) == room.size();
  return ZSTD_decompress_usingDict(context_.get(), room.data(), room.size(), frame.data(),
                                   frame.size(), prefix.data(), prefix.size()) == room.size();
}

} // namespace cairn::objcodec
