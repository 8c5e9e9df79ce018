// What a remote holds under a key. The header lets a reader drop an error page or an endless reply
// at its first bytes. The checksums are against accidents, and do not stop a forger.
//
//   parcel := "crn1" length:u32le header_sum:u32le value_sum:u64le value
//
// `header_sum` is of the key and the length, and `value_sum` of the value; both are XXH3.
#pragma once

#include "job/remotes.h"

namespace cairn {

std::string wrapParcel(const RemoteKey& key, StringRef value);

/// Whether more bytes, or none, could make `start` a parcel for this key.
bool mayBeginParcel(const RemoteKey& key, StringRef start);

/// Gives the value, or fails with a remoteError.
Expected<std::string> unwrapParcel(const RemoteKey& key, std::string parcel);

} // namespace cairn
