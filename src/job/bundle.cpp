#include "job/bundle.h"

#include "objcodec/delta.h"
#include "objcodec/elf_columns.h"

namespace cairn {
namespace {

constexpr uint64_t maxUnpacked = 4 * maxRemoteValue;
constexpr size_t sealSize = sizeof(Digest::bytes);

Packed packBytes(StringRef bytes) {
  const std::optional<objcodec::ElfColumns> columns = objcodec::splitIntoColumns(bytes);
  if (columns)
    bytes = columns->bytes;
  objcodec::Compressor compressor;
  const std::optional<StringRef> frame =
      compressor.compress(bytes, "", objcodec::Effort::Normal, (2 * bytes.size()) + 1024,
                          columns ? ArrayRef(columns->ends) : ArrayRef<size_t>());
  return {bytes.size(), columns.has_value(), frame.value_or("").str()};
}

std::optional<std::string> unpackBytes(const Packed& packed) {
  if (packed.size > maxUnpacked)
    return std::nullopt;
  std::string bytes(packed.size, '\0');
  if (!objcodec::Decompressor().decompress(packed.frame, "", {bytes.data(), bytes.size()}))
    return std::nullopt;
  if (!packed.isColumns)
    return bytes;
  std::string object;
  const auto append = [&](StringRef piece) {
    object += piece;
    return Error::success();
  };
  return orNothing(objcodec::joinColumns(bytes, append)).value_or(false)
             ? std::optional(std::move(object))
             : std::nullopt;
}

Digest sealOf(const RemoteKey& key, StringRef rest) {
  return Hasher("seal").add(key).add(rest).finish();
}

} // namespace

PackedProduct pack(JobProduct product) {
  PackedProduct packed{std::move(product)};
  for (OutputFile& output : packed.rest.outputs)
    packed.contents.push_back(packBytes(std::exchange(output.bytes, {})));
  return packed;
}

std::optional<JobProduct> unpack(const PackedProduct& packed) {
  JobProduct product = packed.rest;
  if (product.outputs.size() != packed.contents.size())
    return std::nullopt;
  for (auto [output, content] : llvm::zip_equal(product.outputs, packed.contents)) {
    std::optional<std::string> bytes = unpackBytes(content);
    if (!bytes)
      return std::nullopt;
    output.bytes = std::move(*bytes);
  }
  return product;
}

std::string seal(const RemoteKey& key, StringRef fields) {
  const std::string rest = encode(packBytes(fields));
  return sealOf(key, rest).raw().str() + rest;
}

Expected<std::string> unseal(const RemoteKey& key, StringRef value) {
  if (value.take_front(sealSize) != sealOf(key, value.substr(sealSize)).raw())
    return makeError("the value does not match its seal");
  CAIRN_ASSIGN(const Packed packed, decode<Packed>(value.substr(sealSize)));
  if (std::optional<std::string> fields = unpackBytes(packed))
    return std::move(*fields);
  return makeError("the value cannot be unpacked");
}

} // namespace cairn
