// A libFuzzer target for the encoder: any bytes either come back the same, or are refused.
#include "objcodec/delta.h"
#include "objcodec/elf_columns.h"
#include "objcodec/sketch.h"

#include <cstdlib>

using namespace cairn;
using namespace cairn::objcodec;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const StringRef object(data, size);
  std::ignore = Sketch::of(object);
  const std::optional<ElfColumns> columns = splitIntoColumns(object);
  if (!columns)
    return 0;

  static Compressor compressor;
  static Decompressor decompressor;
  const StringRef prefix = object.take_back(size / 8);
  const auto frame = compressor.compress(columns->bytes, prefix, Effort::Low,
                                         2 * columns->bytes.size(), columns->ends);
  std::string image(columns->bytes.size(), '\0'), joined;
  const auto append = [&](StringRef piece) {
    joined += piece;
    return Error::success();
  };
  if (!frame || !decompressor.decompress(*frame, prefix, {image.data(), image.size()}) ||
      !llvm::cantFail(joinColumns(image, append)) || joined != object)
    std::abort();
  return 0;
}
