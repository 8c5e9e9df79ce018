#include "runtime/wire.h"

namespace cairn::runtime {

void Wire::send(Header header, std::string_view bytes) {
  header.size = bytes.size();
  output_.put({rawBytes(&header), bytes});
}

bool Wire::take(char* destination, size_t size) {
  while (size > 0) {
    if (unread_.empty()) {
      const ssize_t count = readSome(input_.get(), buffer_.data(), buffer_.size());
      if (count <= 0)
        return false;
      unread_ = {buffer_.data(), static_cast<size_t>(count)};
    }
    const size_t count = unread_.copy(destination, size);
    unread_.remove_prefix(count);
    destination += count;
    size -= count;
  }
  return true;
}

std::optional<Message> Wire::receive(uint64_t limit) {
  Header header{};
  if (!take(reinterpret_cast<char*>(&header), sizeof header) || header.size > limit)
    return std::nullopt;
  Message message{header, std::string(header.size, '\0')};
  if (!take(message.bytes.data(), header.size))
    return std::nullopt;
  return message;
}

} // namespace cairn::runtime
