#include "job/bundle.h"

#include <zstd.h>

namespace cairn {
namespace {

/// A value is written once and fetched often. A large one must not keep a core busy for long.
int levelFor(size_t size) { return size < (4 << 20) ? 6 : 1; }

constexpr uint64_t maxUnpacked = 4 * maxRemoteValue;
constexpr size_t sealSize = sizeof(Digest::bytes);

Digest sealOf(const RemoteKey& key, StringRef packed) {
  return Hasher("seal").add(key).add(packed).finish();
}

} // namespace

std::string seal(const RemoteKey& key, StringRef fields) {
  std::string value(sealSize + ZSTD_compressBound(fields.size()), '\0');
  const size_t size = ZSTD_compress(&value[sealSize], value.size() - sealSize, fields.data(),
                                    fields.size(), levelFor(fields.size()));
  value.resize(sealSize + (ZSTD_isError(size) != 0 ? 0 : size));
  return value.replace(0, sealSize, sealOf(key, StringRef(value).drop_front(sealSize)).raw());
}

Expected<std::string> unseal(const RemoteKey& key, StringRef value) {
  const StringRef packed = value.substr(sealSize);
  const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (value.take_front(sealSize) != sealOf(key, packed).raw() || size > maxUnpacked)
    return makeError("the value does not match its seal");
  std::string fields(size, '\0');
  if (ZSTD_decompress(fields.data(), size, packed.data(), packed.size()) != size)
    return makeError("the value cannot be unpacked");
  return fields;
}

} // namespace cairn
