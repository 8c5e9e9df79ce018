#include "remote/parcel.h"

#include "job/remote_fault.h"
#include "support/bytes.h"

#include <llvm/Support/Endian.h>

namespace cairn {
namespace {

constexpr StringRef magic = "crn1";

struct Header {
  llvm::support::ulittle32_t length;
  llvm::support::ulittle32_t headerSum;
  llvm::support::ulittle64_t valueSum;
};

constexpr size_t valueOffset = magic.size() + sizeof(Header);

uint32_t headerSumOf(const RemoteKey& key, uint32_t length) {
  return static_cast<uint32_t>(checksum((key.digest.raw() + Twine(length)).str()));
}

} // namespace

std::string wrapParcel(const RemoteKey& key, StringRef value) {
  Header header;
  header.length = static_cast<uint32_t>(value.size());
  header.headerSum = headerSumOf(key, header.length);
  header.valueSum = checksum(value);
  std::string parcel = (magic + bytesOf(header)).str();
  parcel += value;
  return parcel;
}

bool mayBeginParcel(const RemoteKey& key, StringRef start) {
  if (!magic.starts_with(start.take_front(magic.size())))
    return false;
  if (start.size() < valueOffset)
    return true;
  const auto header = readStruct<Header>(start, magic.size());
  return header.headerSum == headerSumOf(key, header.length) && header.length <= maxRemoteValue &&
         start.size() - valueOffset <= header.length;
}

Expected<std::string> unwrapParcel(const RemoteKey& key, std::string parcel) {
  if (!mayBeginParcel(key, parcel))
    return remoteError(RemoteFault::Garbage);
  if (parcel.size() < valueOffset)
    return remoteError(RemoteFault::CutShort);
  const auto header = readStruct<Header>(parcel, magic.size());
  parcel.erase(0, valueOffset);
  if (parcel.size() < header.length)
    return remoteError(RemoteFault::CutShort);
  if (checksum(parcel) != header.valueSum)
    return remoteError(RemoteFault::Garbage);
  return parcel;
}

} // namespace cairn
