#include "job/remote_fault.h"
#include "remote/parcel.h"
#include "support/testing.h"

namespace cairn {
namespace {

const RemoteKey key{Digest::of("key")};

std::optional<RemoteFault> faultOf(const RemoteKey& under, std::string parcel) {
  return toFault(unwrapParcel(under, std::move(parcel)).takeError());
}

TEST(Parcel, GivesBackItsValue) {
  for (const std::string& value : {std::string(), std::string("a\0b", 3), std::string(70000, 'x')})
    EXPECT_EQ(must(unwrapParcel(key, wrapParcel(key, value))), value);
}

TEST(Parcel, NoticesEveryCutAndFlip) {
  const std::string parcel = wrapParcel(key, "some value");
  for (size_t place = 0; place < parcel.size(); ++place) {
    EXPECT_TRUE(mayBeginParcel(key, parcel.substr(0, place)));
    EXPECT_EQ(faultOf(key, parcel.substr(0, place)), RemoteFault::CutShort);
    std::string flipped = parcel;
    flipped[place] ^= 1;
    EXPECT_EQ(faultOf(key, flipped), RemoteFault::Garbage);
  }
}

TEST(Parcel, RefusesAnotherKeysAndOneThatGoesOn) {
  const std::string parcel = wrapParcel(key, "some value");
  EXPECT_EQ(faultOf({Digest::of("other")}, parcel), RemoteFault::Garbage);
  EXPECT_FALSE(mayBeginParcel(key, parcel + "x"));
  EXPECT_FALSE(mayBeginParcel(key, "<"));
}

} // namespace
} // namespace cairn
