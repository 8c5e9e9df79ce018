// GET and SET on Redis. hiredis connects, and writes and reads the protocol; the waiting is done
// here, since its blocking calls would read an endless reply for ever.
#include "remote/transport.h"
#include "support/file.h"

#include <llvm/ADT/STLExtras.h>

#include <hiredis/hiredis.h>
#include <poll.h>
#include <sys/socket.h>

namespace cairn {
namespace {

/// Of a reply's first line.
constexpr size_t maxLine = 4096;

using RedisReply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

/// Told how much of the command is sent, and what has arrived of a value.
using Watcher = function_ref<Error(uint64_t, StringRef)>;

RemoteFault faultOf(StringRef message) {
  const StringRef code = message.split(' ').first;
  if (code == "OOM" || message.contains("invalid bulk length"))
    return RemoteFault::Full;
  if (llvm::is_contained({"NOAUTH", "WRONGPASS", "NOPERM", "READONLY", "DENIED"}, code) ||
      message.contains("password") || message.contains("unauthenticated"))
    return RemoteFault::Refused;
  return RemoteFault::ServerError;
}

/// The value's bytes in the beginning of a reply, which must be one line or one string:
/// "$" length CRLF bytes CRLF.
Expected<StringRef> valueIn(StringRef reply) {
  const size_t lineEnd = reply.take_front(maxLine).find("\r\n");
  const bool isLineOrString = reply.empty() || StringRef("+-:$").contains(reply.front());
  if (!isLineOrString || (lineEnd == StringRef::npos && reply.size() >= maxLine))
    return remoteError(RemoteFault::Garbage);
  uint64_t length = 0;
  if (lineEnd == StringRef::npos || !reply.starts_with("$") ||
      reply.slice(1, lineEnd).getAsInteger(10, length))
    return "";
  return reply.substr(lineEnd + 2, length);
}

class RedisTransport final : public Transport {
public:
  explicit RedisTransport(RemoteSpec remote) : remote_(std::move(remote)) {}

  Expected<std::optional<std::string>> get(const RemoteKey& key, ReceiveWatcher watch) override {
    CAIRN_ASSIGN(const RedisReply reply, run({"GET", nameOf(key)}, [&](uint64_t, StringRef value) {
                   return watch(value);
                 }));
    if (reply->type == REDIS_REPLY_NIL)
      return std::nullopt;
    if (reply->type != REDIS_REPLY_STRING)
      return remoteError(RemoteFault::Garbage);
    return std::string(reply->str, reply->len);
  }

  Error put(const RemoteKey& key, StringRef bytes, SendWatcher watch) override {
    return run({"SET", nameOf(key), bytes},
               [&](uint64_t sent, StringRef value) {
                 return value.empty() ? watch(sent) : remoteError(RemoteFault::Garbage);
               })
        .takeError();
  }

private:
  static std::string nameOf(const RemoteKey& key) { return "cairn:" + key.digest.hex(); }

  Expected<RedisReply> run(ArrayRef<StringRef> words, Watcher watch) {
    // A kept connection has something to read only if the server has closed it.
    Error error = context_ && waitFor(POLLIN, {}) == 0 ? Error::success() : connect(watch);
    RedisReply reply(nullptr, freeReplyObject);
    if (!error)
      error = exchange(words, watch).moveInto(reply);
    if (!error)
      return reply;
    context_.reset();
    return error;
  }

  Error connect(Watcher watch) {
    const char* place = remote_.place.c_str();
    context_.reset(remote_.port == 0 ? redisConnectUnixNonBlock(place)
                                     : redisConnectNonBlock(place, remote_.port));
    if (!context_ || context_->err != 0)
      return remoteError(RemoteFault::Unreachable);
    short events = 0;
    while ((events = waitFor(POLLOUT)) == 0)
      CAIRN_TRY(watch(0, ""));
    if ((events & POLLERR) != 0)
      return remoteError(RemoteFault::Unreachable);
    limitUnsentBytes(context_->fd);

    if (!remote_.user.empty())
      CAIRN_TRY(exchange({"AUTH", remote_.user, remote_.password}, watch).takeError());
    else if (!remote_.password.empty())
      CAIRN_TRY(exchange({"AUTH", remote_.password}, watch).takeError());
    if (remote_.database != 0)
      CAIRN_TRY(exchange({"SELECT", std::to_string(remote_.database)}, watch).takeError());
    return Error::success();
  }

  short waitFor(short events, std::chrono::milliseconds limit = watchInterval) const {
    pollfd wanted{.fd = context_->fd, .events = events};
    ::poll(&wanted, 1, static_cast<int>(limit.count()));
    return wanted.revents;
  }

  Expected<RedisReply> exchange(ArrayRef<StringRef> words, Watcher watch) {
    CAIRN_ASSIGN(const uint64_t sent, send(words, watch));
    CAIRN_ASSIGN(RedisReply reply, receive(sent, watch));
    if (reply->type == REDIS_REPLY_ERROR)
      return remoteError(faultOf({reply->str, reply->len}));
    return reply;
  }

  /// Stops early if the server hangs up, since its reply may say why.
  Expected<uint64_t> send(ArrayRef<StringRef> words, Watcher watch) {
    auto starts = llvm::to_vector(llvm::map_range(words, std::mem_fn(&StringRef::data)));
    auto lengths = llvm::to_vector(llvm::map_range(words, std::mem_fn(&StringRef::size)));
    char* command = nullptr;
    const int size = redisFormatCommandArgv(&command, static_cast<int>(words.size()), starts.data(),
                                            lengths.data());
    const std::unique_ptr<char, decltype(&redisFreeCommand)> owner(command, redisFreeCommand);
    ssize_t sent = 0;
    while (sent < size) {
      const ssize_t count = ::send(context_->fd, command + sent, size - sent, MSG_NOSIGNAL);
      if (count >= 0)
        sent += count;
      else if (errno == EAGAIN || errno == EINTR)
        waitFor(POLLOUT);
      else
        break;
      CAIRN_TRY(watch(sent, ""));
    }
    return sent;
  }

  Expected<RedisReply> receive(uint64_t sent, Watcher watch) {
    const std::unique_ptr<redisReader, decltype(&redisReaderFree)> reader(redisReaderCreate(),
                                                                          redisReaderFree);
    std::array<char, 64 << 10> piece;
    void* reply = nullptr;
    while (reply == nullptr) {
      waitFor(POLLIN);
      const ssize_t count = ::recv(context_->fd, piece.data(), piece.size(), 0);
      if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        return remoteError(RemoteFault::CutShort);
      if (count > 0 && redisReaderFeed(reader.get(), piece.data(), count) != REDIS_OK)
        return remoteError(RemoteFault::Garbage);
      // The reader keeps a string, from the reply's first byte on, until it is whole.
      CAIRN_ASSIGN(const StringRef value, valueIn({reader->buf, reader->len}));
      CAIRN_TRY(watch(sent, value));
      if (redisReaderGetReply(reader.get(), &reply) != REDIS_OK)
        return remoteError(RemoteFault::Garbage);
    }
    return RedisReply(static_cast<redisReply*>(reply), freeReplyObject);
  }

  RemoteSpec remote_;
  std::unique_ptr<redisContext, decltype(&redisFree)> context_{nullptr, redisFree};
};

} // namespace

std::unique_ptr<Transport> makeRedisTransport(const RemoteSpec& remote) {
  return std::make_unique<RedisTransport>(remote);
}

} // namespace cairn
