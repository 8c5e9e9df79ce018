// GET and PUT through libcurl. S3 is the same, with each request signed. Redirects are not
// followed, so credentials go to no other host; and nothing turns the checking of certificates off.
#include "remote/transport.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <curl/curl.h>

namespace cairn {
namespace {

/// Of all that is not a value: headers, and the body of an error.
constexpr size_t maxChatter = 256 << 10;

constexpr long statusNotFound = 404;
constexpr bool isSuccess(long status) { return status / 100 == 2; }

RemoteFault faultOfStatus(long status) {
  switch (status) {
  case 401: // Unauthorized
  case 403: // Forbidden
  case 405: // Method Not Allowed
  case 407: // Proxy Authentication Required
    return RemoteFault::Refused;
  case 413: // Content Too Large
  case 507: // Insufficient Storage
    return RemoteFault::Full;
  case 408: // Request Timeout
  case 504: // Gateway Timeout
    return RemoteFault::Slow;
  default:
    return RemoteFault::ServerError;
  }
}

RemoteFault faultOfCode(CURLcode code) {
  switch (code) {
  case CURLE_URL_MALFORMAT:
  case CURLE_COULDNT_RESOLVE_PROXY:
  case CURLE_COULDNT_RESOLVE_HOST:
  case CURLE_COULDNT_CONNECT:
  case CURLE_PROXY:
    return RemoteFault::Unreachable;
  case CURLE_OPERATION_TIMEDOUT:
    return RemoteFault::Slow;
  case CURLE_SSL_CONNECT_ERROR:
  case CURLE_PEER_FAILED_VERIFICATION:
  case CURLE_SSL_CACERT_BADFILE:
    return RemoteFault::Tls;
  case CURLE_PARTIAL_FILE:
  case CURLE_GOT_NOTHING:
  case CURLE_RECV_ERROR:
  case CURLE_SEND_ERROR:
  case CURLE_HTTP2_STREAM:
    return RemoteFault::CutShort;
  default:
    return RemoteFault::Garbage;
  }
}

/// One request and its reply, as libcurl's callbacks see them.
struct Exchange {
  CURL* handle;
  std::optional<StringRef> upload;
  size_t sent = 0;
  std::string value;
  size_t chatter = 0;

  long status() const {
    long number = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &number);
    return number;
  }

  static size_t onChatter(char*, size_t, size_t count, Exchange* self) {
    self->chatter += count;
    return self->chatter <= maxChatter ? count : 0;
  }

  static size_t onBody(char* bytes, size_t one, size_t count, Exchange* self) {
    if (self->upload || !isSuccess(self->status()))
      return onChatter(bytes, one, count, self);
    self->value.append(bytes, count);
    return count;
  }

  static size_t onRead(char* buffer, size_t, size_t room, Exchange* self) {
    const StringRef piece = self->upload->substr(self->sent, room);
    std::memcpy(buffer, piece.data(), piece.size());
    self->sent += piece.size();
    return piece.size();
  }

  /// libcurl sends a request again if a kept connection turns out to be closed.
  static int onSeek(Exchange* self, curl_off_t offset, int) {
    self->sent = offset;
    return CURL_SEEKFUNC_OK;
  }
};

class HttpTransport final : public Transport {
public:
  explicit HttpTransport(RemoteSpec remote) : remote_(std::move(remote)) {
    [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
    driver_.reset(curl_multi_init());
    handle_.reset(curl_easy_init());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "cairn");
    set(CURLOPT_PROXY, remote_.proxy.c_str());
    set(CURLOPT_NOPROXY, remote_.unproxiedHosts.c_str());
    set(CURLOPT_FORBID_REUSE, remote_.keepsAlive ? 0L : 1L);
    set(CURLOPT_BUFFERSIZE, 128L << 10);
    set(CURLOPT_UPLOAD_BUFFERSIZE, 16L << 10);
    set(CURLOPT_HEADERFUNCTION, &Exchange::onChatter);
    set(CURLOPT_WRITEFUNCTION, &Exchange::onBody);
    set(CURLOPT_READFUNCTION, &Exchange::onRead);
    set(CURLOPT_SEEKFUNCTION, &Exchange::onSeek);
    set(
        CURLOPT_SOCKOPTFUNCTION, +[](void*, curl_socket_t socket, curlsocktype) {
          limitUnsentBytes(socket);
          return CURL_SOCKOPT_OK;
        });
    if (!remote_.caFile.empty())
      set(CURLOPT_CAINFO, remote_.caFile.c_str());
    if (!remote_.user.empty() || !remote_.password.empty()) {
      set(CURLOPT_USERNAME, remote_.user.c_str());
      set(CURLOPT_PASSWORD, remote_.password.c_str());
    }
    if (isSigned())
      set(CURLOPT_AWS_SIGV4, ("aws:amz:" + remote_.region + ":s3").c_str());
  }

  Expected<std::optional<std::string>> get(const RemoteKey& key, ReceiveWatcher watch) override {
    Exchange exchange{handle_.get()};
    set(CURLOPT_HTTPGET, 1L);
    CAIRN_TRY(perform(key, exchange, [&] { return watch(exchange.value); }));
    if (exchange.status() == statusNotFound)
      return std::nullopt;
    return std::move(exchange.value);
  }

  Error put(const RemoteKey& key, StringRef bytes, SendWatcher watch) override {
    Exchange exchange{handle_.get(), bytes};
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(bytes.size()));
    return perform(key, exchange, [&] { return watch(exchange.sent); });
  }

private:
  void set(CURLoption option, auto value) { curl_easy_setopt(handle_.get(), option, value); }

  bool isSigned() const { return remote_.kind == RemoteKind::S3 && !remote_.user.empty(); }

  curl_slist* makeHeaders(std::optional<StringRef> upload) const {
    std::vector<std::string> lines = remote_.headers;
    if (upload)
      lines.emplace_back("Content-Type: application/octet-stream");
    // "100 Continue" costs a round trip. But libcurl 7.88 would sign the header that it leaves out.
    if (upload && !isSigned())
      lines.emplace_back("Expect:");
    if (isSigned())
      lines.push_back(
          "x-amz-content-sha256: " +
          llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(upload.value_or(""))),
                      /*LowerCase=*/true));
    curl_slist* list = nullptr;
    for (const std::string& line : lines)
      list = curl_slist_append(list, line.c_str());
    return list;
  }

  Error perform(const RemoteKey& key, Exchange& exchange, function_ref<Error()> watch) {
    curl_slist* headers = makeHeaders(exchange.upload);
    set(CURLOPT_URL, (remote_.place + "/" + pathOf(key, remote_.layout)).c_str());
    set(CURLOPT_HTTPHEADER, headers);
    for (const CURLoption data :
         {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA})
      set(data, &exchange);
    curl_multi_add_handle(driver_.get(), handle_.get());
    const llvm::scope_exit detach([&] {
      curl_multi_remove_handle(driver_.get(), handle_.get());
      curl_slist_free_all(headers);
    });

    int running = 0, waiting = 0;
    while (curl_multi_perform(driver_.get(), &running) == CURLM_OK && running != 0) {
      CAIRN_TRY(watch());
      curl_multi_poll(driver_.get(), nullptr, 0, static_cast<int>(watchInterval.count()), nullptr);
    }
    const CURLMsg* done = curl_multi_info_read(driver_.get(), &waiting);
    if (done == nullptr)
      return remoteError(RemoteFault::CourierError);
    // A server may refuse an upload and hang up before it has all been sent.
    if (const long status = exchange.status();
        status >= 300 && (status != statusNotFound || exchange.upload))
      return remoteError(faultOfStatus(status));
    CAIRN_TRY(watch());
    return done->data.result == CURLE_OK ? Error::success()
                                         : remoteError(faultOfCode(done->data.result));
  }

  RemoteSpec remote_;
  /// Holds the open connection.
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> driver_{nullptr, curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{nullptr, curl_easy_cleanup};
};

} // namespace

std::unique_ptr<Transport> makeHttpTransport(const RemoteSpec& remote) {
  return std::make_unique<HttpTransport>(remote);
}

} // namespace cairn
