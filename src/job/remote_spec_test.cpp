#include "job/remote_spec.h"
#include "support/testing.h"

#include <gmock/gmock.h>

#include <random>

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

RemoteSpec one(StringRef text) {
  const std::vector<RemoteSpec> all = must(parseRemotes(text));
  EXPECT_EQ(all.size(), 1U);
  return all.at(0);
}

TEST(RemoteSpec, ReadsBothOfCcachesForms) {
  const auto all = must(parseRemotes("https://a/x/|read-only|bearer-token=t%7C1\n"
                                     "  http://b:81 @layout=flat @header=K=v=w read-only=false "
                                     "file:/srv/a%20b umask=002 timeout=3s"));
  ASSERT_EQ(all.size(), 3U);
  EXPECT_EQ(all[0].publicText(), "https://a/x read-only");
  EXPECT_THAT(all[0].headers, ElementsAre("Authorization: Bearer t|1"));
  EXPECT_EQ(all[1].place, "http://b:81");
  EXPECT_EQ(all[1].layout, RemoteLayout::Flat);
  EXPECT_THAT(all[1].headers, ElementsAre("K: v=w"));
  EXPECT_FALSE(all[1].isReadOnly);
  EXPECT_EQ(all[2].place, "/srv/a b");
  EXPECT_EQ(all[2].umask, 2U);
  EXPECT_EQ(all[2].patienceMilliseconds, 3000U);
  EXPECT_EQ(all[0].patienceMilliseconds, 500U) << "three remotes share the patience";
}

TEST(RemoteSpec, ReadsRedis) {
  const RemoteSpec plain = one("redis://pw@[::1]");
  EXPECT_EQ(std::tie(plain.user, plain.password, plain.place, plain.port),
            std::tuple("", "pw", "::1", 6379));
  const RemoteSpec full = one("redis://me:p%40ss@host:7/3");
  EXPECT_EQ(std::tie(full.user, full.password, full.port, full.database),
            std::tuple("me", "p@ss", 7, 3U));
  const RemoteSpec socket = one("redis+unix://pw@localhost/run/r.sock?db=2");
  EXPECT_EQ(std::tie(socket.password, socket.place, socket.port, socket.database),
            std::tuple("pw", "/run/r.sock", 0, 2U));
}

TEST(RemoteSpec, MakesABucketsUrl) {
  for (const char* name : {"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"})
    ::unsetenv(name);
  EXPECT_EQ(one("s3://k:s@b/p region=eu-west-1").place, "https://b.s3.eu-west-1.amazonaws.com/p");
  EXPECT_EQ(one("s3://k:s@b.c region=r").place, "https://s3.r.amazonaws.com/b.c");
  EXPECT_EQ(one("s3://k:s/t@b/p/ endpoint=http://h:9/").place, "http://h:9/b/p");
  EXPECT_EQ(one("s3://k:s/t@b/p").password, "s/t");
}

TEST(RemoteSpec, RefusesSlips) {
  for (const char* text :
       {"host/cache",
        "ftp://h",
        "http://",
        "http://h:0",
        "http://h:65536",
        "http://[::1",
        "http://h?x",
        "file:relative",
        "file://host/x",
        "redis://h/x",
        "http://h umask=0",
        "file:/x umask=8",
        "http://h timeout=0",
        "http://h timeout=2h",
        "http://h read-only=yes",
        "http://h header=A=%0d%0aB",
        "http://h bearer-token=%4",
        "http://h shards=a,b",
        "s3://b/a+b",
        "s3://b endpoint=h",
        "file:/1 file:/2 file:/3 file:/4 file:/5 file:/6 file:/7 file:/8 file:/9"})
    EXPECT_NE(failureOf(parseRemotes(text)), "") << text;
}

TEST(RemoteSpec, NoSlipShowsACredential) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  constexpr StringRef slips = " |/:@%?#=[";
  for (int round = 0; round < 3000; ++round) {
    std::string secret = "SECRETSECRET";
    for (int count = 0; count < 2; ++count)
      secret.insert(round % 2 * 6, 1, slips[random() % slips.size()]);
    for (const std::string& text :
         {"https://me:" + secret + "@host/x", "redis://:" + secret + "@host",
          "s3://id:" + secret + "@bucket", "http://host bearer-token=" + secret}) {
      Expected<std::vector<RemoteSpec>> all = parseRemotes(text);
      std::string shown = llvm::toString(all.takeError());
      for (const RemoteSpec& remote : shown.empty() ? *all : std::vector<RemoteSpec>())
        shown += remote.publicText();
      EXPECT_THAT(shown, Not(HasSubstr("SECRET"))) << text;
    }
  }
}

} // namespace
} // namespace cairn
