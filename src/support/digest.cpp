#include "support/digest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/xxhash.h>

namespace cairn {

Digest Digest::of(StringRef data) {
  return {llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(data))};
}

std::optional<Digest> Digest::fromHex(StringRef hex) {
  Digest digest;
  std::string decoded;
  if (hex.size() != 2 * digest.bytes.size() || !llvm::tryGetFromHex(hex, decoded))
    return std::nullopt;
  llvm::copy(decoded, digest.bytes.begin());
  return digest;
}

std::string Digest::hex() const { return llvm::toHex(bytes, /*LowerCase=*/true); }

Hasher& Hasher::add(uint64_t number) {
  std::array<char, sizeof number> bytes{};
  llvm::support::endian::write64le(bytes.data(), number);
  return append({bytes.data(), bytes.size()});
}

Hasher& Hasher::append(StringRef bytes) {
  state_.update(bytes);
  return *this;
}

Digest Hasher::finish() { return {state_.final()}; }

uint64_t checksum(StringRef bytes) { return llvm::xxh3_64bits(llvm::arrayRefFromStringRef(bytes)); }

} // namespace cairn
