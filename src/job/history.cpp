#include "job/history.h"

#include "support/serial.h"

#include <llvm/Support/Endian.h>

#include <cstdio>
#include <cstring>

namespace cairn {
namespace {

constexpr StringRef magic = "\xC4job";
constexpr uint64_t maxFileBytes = 16'000'000;

struct Header {
  llvm::support::ulittle32_t length;
  llvm::support::ulittle64_t checksum;
};

std::string currentPath(const std::string& storeFolder) { return storeFolder + "/cairn.history"; }
std::string oldPath(const std::string& storeFolder) { return storeFolder + "/cairn.history.old"; }

/// Takes the next sound record's payload off the front of `rest`.
std::optional<StringRef> takeRecord(StringRef& rest) {
  while (true) {
    rest = rest.split(magic).second;
    Header header;
    if (rest.size() < sizeof header)
      return std::nullopt;
    std::memcpy(&header, rest.data(), sizeof header);
    const StringRef payload = rest.substr(sizeof header, header.length);
    if (payload.size() == header.length && checksum(payload) == header.checksum) {
      rest = rest.drop_front(sizeof header + payload.size());
      return payload;
    }
  }
}

} // namespace

Error appendToHistory(const std::string& storeFolder, uint64_t storeLimit,
                      const JobReport& report) {
  const std::string payload = encode(report);
  Header header;
  header.length = static_cast<uint32_t>(payload.size());
  header.checksum = checksum(payload);
  const std::string record =
      (magic + StringRef(reinterpret_cast<const char*>(&header), sizeof header) + payload).str();
  CAIRN_ASSIGN(const uint64_t size, appendToFile(currentPath(storeFolder), record));

  // Of jobs that append together, only the one that crosses a multiple of the limit rotates.
  const uint64_t limit =
      storeLimit == 0 ? maxFileBytes : std::clamp<uint64_t>(storeLimit / 64, 4096, maxFileBytes);
  if (size / limit != (size - record.size()) / limit)
    std::rename(currentPath(storeFolder).c_str(), oldPath(storeFolder).c_str());
  return Error::success();
}

std::vector<JobReport> readHistory(const std::string& storeFolder,
                                   function_ref<bool(const JobReport&)> wanted) {
  std::vector<JobReport> reports;
  for (const std::string& path : {oldPath(storeFolder), currentPath(storeFolder)}) {
    const std::string bytes = orNothing(readFile(path)).value_or("");
    StringRef rest = bytes;
    while (const auto payload = takeRecord(rest))
      if (auto report = orNothing(decode<JobReport>(*payload)); report && wanted(*report))
        reports.push_back(std::move(*report));
  }
  return reports;
}

} // namespace cairn
