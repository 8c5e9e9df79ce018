// A libFuzzer target for the decoder: on any bytes it ends, within its memory and its limit.
//
// Its seeds are objects, as the encoder's are. The mutator turns one into columns, and changes one
// column at a time so that their lengths still add up.
#include "objcodec/columns.h"
#include "objcodec/delta.h"
#include "objcodec/elf_columns.h"

#include <cstdlib>

using namespace cairn;
using namespace cairn::objcodec;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t maxSize);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t maxSize, unsigned seed) {
  const std::optional<ElfColumns> split = splitIntoColumns({data, size});
  const std::optional<Readers> readers = openColumns(split ? split->bytes : StringRef(data, size));
  if (!readers || seed % 64 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  Writers columns;
  for (size_t number = 0; number < columnCount; ++number)
    columns.at(number).bytes(readers->at(number).rest());
  std::string& chosen = columns.at(seed / 64 % columnCount).data;
  const size_t used = chosen.size();
  chosen.resize(used + 64);
  chosen.resize(LLVMFuzzerMutate(chosen.data(), used, chosen.size()));
  return closeColumns(columns).copy(data, maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::optional<ElfColumns> split = splitIntoColumns({data, size});
  const StringRef columns = split ? split->bytes : StringRef(data, size);
  uint64_t total = 0;
  llvm::cantFail(joinColumns(columns, [&](StringRef piece) {
    total += piece.size();
    return Error::success();
  }));
  if (total > maxElfSize)
    std::abort();

  static Decompressor decompressor;
  std::string room(4096, '\0');
  decompressor.decompress(columns.take_back(size / 2), columns.take_front(size / 2),
                          {room.data(), room.size()});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
