#include "remote/connections.h"
#include "support/testing.h"

#include <unistd.h>

namespace cairn {
namespace {

class FolderRemote : public testing::Test {
public:
  ScratchFolder scratch;
  RemoteSpec remote = must(parseRemotes("file:" + scratch.path("shared"))).at(0);
  RemoteKey key{Digest::of("key")};
  std::string name = "shared/" + pathOf(key, remote.layout);
  Connections connections;
  mode_t oldUmask = ::umask(0);

  ~FolderRemote() override { ::umask(oldUmask); }

  static Error proceed(uint64_t) { return Error::success(); }
  Error put(std::string value) {
    return connections.upload({remote, key, std::move(value)}, proceed);
  }
  auto get() { return connections.fetch({remote, key}, proceed); }
  uint64_t modeOf(StringRef path) const { return statPath(scratch.path(path))->mode & 07777; }
};

TEST_F(FolderRemote, KeepsTheLastValue) {
  EXPECT_EQ(must(get()), std::nullopt);
  must(put("first"));
  must(put(std::string(200000, 'x')));
  EXPECT_EQ(must(get()), std::string(200000, 'x'));
}

TEST_F(FolderRemote, HandsDownItsPermissions) {
  ::mkdir(scratch.path("shared").c_str(), 0);
  ::chmod(scratch.path("shared").c_str(), 03770);
  must(put("value"));
  EXPECT_EQ(modeOf(name), 0660U);
  EXPECT_EQ(modeOf(StringRef(name).rsplit('/').first), 02770U);
}

TEST_F(FolderRemote, FollowsNoLinkAndReadsNoPipe) {
  must(put("value"));
  const std::string file = scratch.path(name), other = scratch.put("other", "mine");
  ::unlink(file.c_str());
  ASSERT_EQ(::symlink(other.c_str(), file.c_str()), 0);
  EXPECT_EQ(toFault(get().takeError()), RemoteFault::Garbage);
  must(put("value"));
  EXPECT_EQ(must(readFile(other)), "mine");
  ::unlink(file.c_str());
  ASSERT_EQ(::mkfifo(file.c_str(), 0600), 0);
  EXPECT_EQ(toFault(get().takeError()), RemoteFault::Garbage);
}

TEST_F(FolderRemote, LeavesNothingOfAnUploadThatIsGivenUp) {
  const auto giveUp = [](uint64_t) { return remoteError(RemoteFault::Slow); };
  EXPECT_EQ(toFault(connections.upload({remote, key, "value"}, giveUp)), RemoteFault::Slow);
  EXPECT_TRUE(must(listFolder(scratch.path(StringRef(name).rsplit('/').first))).empty());
}

} // namespace
} // namespace cairn
