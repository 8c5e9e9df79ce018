#include "job/remote_spec.h"

#include "support/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace cairn {
namespace {

/// One remote's patience, and that of all together, unless the setting gives a timeout.
constexpr uint32_t usualMilliseconds = 1200;
constexpr uint32_t sharedMilliseconds = 1500;
constexpr uint32_t mostMilliseconds = 3'600'000;

/// The first of these variables that has a value.
std::string firstVariable(ArrayRef<const char*> names) {
  for (const char* name : names)
    if (const StringRef value = environmentValue(name).value_or(""); !value.empty())
      return value.str();
  return "";
}

Expected<std::string> percentDecode(StringRef text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = text[at];
    if (byte == '%') {
      if (at + 2 >= text.size() || !llvm::tryGetHexFromNibbles(text[at + 1], text[at + 2], byte))
        return makeError("a % is not followed by two hex digits; write % as %25");
      at += 2;
    }
    if (byte < ' ')
      return makeError("it holds a control character");
    plain += static_cast<char>(byte);
  }
  return plain;
}

Expected<bool> parseFlag(StringRef value) {
  if (!value.empty() && value != "true" && value != "false")
    return makeError("a flag is neither true nor false");
  return value != "false";
}

Expected<uint32_t> parseMilliseconds(StringRef text) {
  uint32_t number = 0;
  const bool isNumber = !text.consumeInteger(10, number);
  const uint64_t unit = llvm::StringSwitch<uint64_t>(text)
                            .Cases({"", "ms"}, 1)
                            .Case("s", 1000)
                            .Case("m", 60'000)
                            .Default(0);
  if (!isNumber || number * unit == 0 || number * unit > mostMilliseconds)
    return makeError("a timeout is not like 500ms, 10s or 2m, or is more than an hour");
  return static_cast<uint32_t>(number * unit);
}

bool isHostCharacter(char c) { return llvm::isAlnum(c) || StringRef("-._").contains(c); }

/// A host, which keeps the brackets of an IPv6 address, and its port or 0.
Expected<std::pair<StringRef, uint16_t>> splitHost(StringRef authority) {
  const size_t end = authority.starts_with("[") ? authority.find(']') + 1 : authority.find(':');
  const StringRef host = authority.take_front(end);
  StringRef rest = authority.drop_front(host.size());
  uint16_t port = 0;
  if (host.empty() || (!host.starts_with("[") && !llvm::all_of(host, isHostCharacter)) ||
      (!rest.empty() && (!rest.consume_front(":") || rest.getAsInteger(10, port) || port == 0)))
    return makeError("its host or port is not valid");
  return std::pair(host, port);
}

/// Reads one remote: first its URL, then each attribute.
class SpecReader {
public:
  Error readUrl(StringRef url) {
    auto [scheme, rest] = url.split(':');
    const bool hasAuthority = rest.consume_front("//");
    if (scheme == "file")
      return readFolder(rest);
    if (scheme != "redis+unix" &&
        (!hasAuthority || !llvm::is_contained({"http", "https", "s3", "redis"}, scheme)))
      return makeError("it begins with none of http://, https://, s3://, redis://, redis+unix: "
                       "and file:");
    // By the last @, so that no part of a password with a slash in it is taken for the host.
    if (rest.contains('@') && hasAuthority) {
      const auto [user, password] = rest.rsplit('@').first.split(':');
      CAIRN_ASSIGN(spec_.user, percentDecode(user));
      CAIRN_ASSIGN(spec_.password, percentDecode(password));
      if (scheme.starts_with("redis") && !rest.rsplit('@').first.contains(':'))
        std::swap(spec_.user, spec_.password);
      rest = rest.rsplit('@').second;
    }
    rest = rest.rtrim('/');
    spec_.name = (scheme + "://" + rest).str();
    if (scheme == "redis+unix")
      return readRedisSocket(rest);
    if (rest.find_first_of("?#") != StringRef::npos)
      return makeError("its URL has a query or a fragment");
    CAIRN_ASSIGN(const auto host, splitHost(rest.split('/').first));
    if (scheme == "redis") {
      constexpr uint16_t redisPort = 6379;
      spec_.kind = RemoteKind::Redis;
      spec_.place = host.first.trim("[]");
      spec_.port = host.second != 0 ? host.second : redisPort;
      return readDatabase(rest.split('/').second);
    }
    spec_.kind = scheme == "s3" ? RemoteKind::S3 : RemoteKind::Http;
    spec_.place = scheme == "s3" ? rest : spec_.name;
    return Error::success();
  }

  Error readAttribute(StringRef word) {
    const StringRef name = word.ltrim('@').split('=').first;
    CAIRN_ASSIGN(const std::string value, percentDecode(word.split('=').second));
    if (name == "read-only")
      return parseFlag(value).moveInto(spec_.isReadOnly);
    if (llvm::is_contained(
            {"timeout", "connect-timeout", "operation-timeout", "request-timeout", "data-timeout"},
            name)) {
      CAIRN_ASSIGN(const uint32_t milliseconds, parseMilliseconds(value));
      spec_.patienceMilliseconds = std::max(spec_.patienceMilliseconds, milliseconds);
      return Error::success();
    }
    if (name == "layout" && spec_.kind != RemoteKind::Redis)
      return readLayout(value);
    if (spec_.kind == RemoteKind::Folder && name == "update-mtime")
      return parseFlag(value).moveInto(spec_.updatesTime);
    if (spec_.kind == RemoteKind::Folder && name == "umask")
      return StringRef(value).getAsInteger(8, spec_.umask.emplace()) || *spec_.umask > 0777
                 ? makeError("its umask is not like 002")
                 : Error::success();
    return usesHttp() ? readHttpAttribute(name, value) : unknownAttribute();
  }

  Expected<RemoteSpec> finish() && {
    if (spec_.kind == RemoteKind::S3)
      CAIRN_TRY(finishBucket());
    if (usesHttp()) {
      // As curl(1) reads them. The courier's own environment is that of some earlier job.
      spec_.proxy = StringRef(spec_.place).starts_with("https:")
                        ? firstVariable({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})
                        : firstVariable({"http_proxy", "all_proxy", "ALL_PROXY"});
      spec_.unproxiedHosts = firstVariable({"no_proxy", "NO_PROXY"});
      if (spec_.caFile.empty())
        spec_.caFile = firstVariable({"CURL_CA_BUNDLE", "SSL_CERT_FILE"});
    }
    return std::move(spec_);
  }

private:
  bool usesHttp() const { return spec_.kind == RemoteKind::Http || spec_.kind == RemoteKind::S3; }

  static Error unknownAttribute() {
    return makeError("a word after its URL is no attribute of such a remote; see docs/sharing.md");
  }

  Error readLocalPath(StringRef rest) {
    rest.consume_front("localhost");
    if (!rest.starts_with("/"))
      return makeError("its path is not absolute");
    return percentDecode(rest).moveInto(spec_.place);
  }

  Error readFolder(StringRef rest) {
    spec_.kind = RemoteKind::Folder;
    spec_.name = ("file://" + rest).str();
    return readLocalPath(rest);
  }

  Error readRedisSocket(StringRef rest) {
    spec_.kind = RemoteKind::Redis;
    auto [path, query] = rest.split('?');
    if (!query.empty() && !query.consume_front("db="))
      return makeError("its query is not ?db=NUMBER");
    CAIRN_TRY(readDatabase(query));
    return readLocalPath(path);
  }

  Error readDatabase(StringRef number) {
    if (!number.empty() && number.getAsInteger(10, spec_.database))
      return makeError("its database is not a number");
    return Error::success();
  }

  Error readLayout(StringRef value) {
    const auto layout = llvm::StringSwitch<std::optional<RemoteLayout>>(value)
                            .Case("subdirs", RemoteLayout::Subfolders)
                            .Case("flat", RemoteLayout::Flat)
                            .Case("bazel", RemoteLayout::Bazel)
                            .Default(std::nullopt);
    if (!layout)
      return makeError("its layout is none of subdirs, flat and bazel");
    spec_.layout = *layout;
    return Error::success();
  }

  Error readHttpAttribute(StringRef name, StringRef value) {
    if (name == "keep-alive")
      return parseFlag(value).moveInto(spec_.keepsAlive);
    if (name == "header" && !value.contains('='))
      return makeError("a header is not like header=NAME=VALUE");
    if (name == "ca-file" && !value.starts_with("/"))
      return makeError("its ca-file is not an absolute path");
    if (name == "header")
      spec_.headers.push_back((value.split('=').first + ": " + value.split('=').second).str());
    else if (name == "ca-file")
      spec_.caFile = value;
    else if (name == "bearer-token" && spec_.kind == RemoteKind::Http)
      spec_.headers.push_back(("Authorization: Bearer " + value).str());
    else if (name == "region" && spec_.kind == RemoteKind::S3)
      spec_.region = value;
    else if (llvm::is_contained({"endpoint", "endpoint_url"}, name) && spec_.kind == RemoteKind::S3)
      endpoint_ = value;
    else
      return unknownAttribute();
    return Error::success();
  }

  /// Takes what is missing from the variables of AWS's own tools, and makes the bucket's URL.
  Error finishBucket() {
    if (spec_.user.empty()) {
      spec_.user = firstVariable({"AWS_ACCESS_KEY_ID"});
      spec_.password = firstVariable({"AWS_SECRET_ACCESS_KEY"});
      if (const std::string token = firstVariable({"AWS_SESSION_TOKEN"}); !token.empty())
        spec_.headers.push_back("x-amz-security-token: " + token);
    }
    if (spec_.region.empty())
      spec_.region = firstVariable({"AWS_REGION", "AWS_DEFAULT_REGION"});
    if (spec_.region.empty())
      spec_.region = "us-east-1";
    if (!llvm::all_of(spec_.region, isHostCharacter))
      return makeError("its region is not valid");
    // A signature covers the path in one particular escaped form.
    if (!llvm::all_of(spec_.place, [](char c) { return c == '/' || isHostCharacter(c); }))
      return makeError("its bucket or prefix has more than letters, digits and -._/");

    if (endpoint_.empty())
      endpoint_ = firstVariable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
    const StringRef endpoint = StringRef(endpoint_).rtrim('/');
    const StringRef bucket = StringRef(spec_.place).split('/').first;
    const std::string host = "s3." + spec_.region + ".amazonaws.com";
    if (!endpoint.empty() && !endpoint.starts_with("http://") && !endpoint.starts_with("https://"))
      return makeError("its endpoint begins with neither http:// nor https://");
    if (!endpoint.empty())
      spec_.place = (endpoint + "/" + spec_.place).str();
    else if (bucket.contains('.')) // As a host's name, it would not match the certificate.
      spec_.place = "https://" + host + "/" + spec_.place;
    else
      spec_.place = ("https://" + bucket + "." + host + spec_.place.substr(bucket.size())).str();
    return Error::success();
  }

  RemoteSpec spec_;
  std::string endpoint_;
};

bool isAttribute(StringRef word) { return !word.split('=').first.contains(':'); }

Expected<RemoteSpec> parseRemote(ArrayRef<StringRef> words) {
  SpecReader reader;
  CAIRN_TRY(reader.readUrl(words.front()));
  for (const StringRef word : words.drop_front())
    CAIRN_TRY(reader.readAttribute(word));
  return std::move(reader).finish();
}

} // namespace

Expected<std::vector<RemoteSpec>> parseRemotes(StringRef text) {
  llvm::SmallVector<StringRef, 8> words;
  llvm::SplitString(text, words, " \t\r\n|");
  std::vector<RemoteSpec> remotes;
  for (ArrayRef<StringRef> rest = words; !rest.empty();) {
    if (remotes.size() == maxRemotes)
      return makeError("there are more than " + Twine(maxRemotes) + " remotes");
    const size_t length = 1 + rest.drop_front().take_while(isAttribute).size();
    if (Error error = parseRemote(rest.take_front(length)).moveInto(remotes.emplace_back()))
      return makeError("remote " + Twine(remotes.size()) + ": " + llvm::toString(std::move(error)));
    rest = rest.drop_front(length);
  }
  for (RemoteSpec& remote : remotes)
    if (remote.patienceMilliseconds == 0)
      remote.patienceMilliseconds =
          std::min(usualMilliseconds, sharedMilliseconds / static_cast<uint32_t>(remotes.size()));
  return remotes;
}

} // namespace cairn
