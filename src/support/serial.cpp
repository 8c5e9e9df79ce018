#include "support/serial.h"

#include <llvm/Support/LEB128.h>

namespace cairn {

void Encoder::putNumber(uint64_t number) {
  std::array<uint8_t, 10> buffer{};
  const unsigned length = llvm::encodeULEB128(number, buffer.data());
  bytes_.append(reinterpret_cast<const char*>(buffer.data()), length);
}

void Decoder::get(Digest& digest) {
  llvm::copy(getBytes(digest.bytes.size()), reinterpret_cast<char*>(digest.bytes.data()));
}

Error Decoder::finish() const {
  return failed_ || !rest_.empty() ? makeError("malformed data") : Error::success();
}

uint64_t Decoder::getNumber(uint64_t limit) {
  if (!rest_.empty() && *rest_.bytes_begin() <= std::min<uint64_t>(limit, 0x7f))
    return *std::exchange(rest_, rest_.drop_front()).bytes_begin();
  unsigned length = 0;
  const char* problem = nullptr;
  const uint64_t number =
      llvm::decodeULEB128(rest_.bytes_begin(), &length, rest_.bytes_end(), &problem);
  if (problem != nullptr || number > limit) {
    fail();
    return 0;
  }
  rest_ = rest_.drop_front(length);
  return number;
}

StringRef Decoder::getBytes(uint64_t count) {
  if (count > rest_.size())
    fail();
  const StringRef bytes = rest_.take_front(count);
  rest_ = rest_.substr(count);
  return bytes;
}

void Decoder::fail() {
  failed_ = true;
  rest_ = "";
}

} // namespace cairn
